"""A monotone chart with detours: each offered swap is a further path, with its words in the new order."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engines.treelet.pivot.rules import Offer
from mtcore.models.arrays import Longs, Reals
from mtcore.models.sequences import Sequences
from mtcore.search.chart import Chart
from mtcore.search.decoder import Derivation, Step
from mtcore.search.options import Options
from mtcore.types import Span

FEATURES = ("swaps", "swap_odds", "swapped_words", "moved_pivots")


class _Detour(NamedTuple):
    whole: Span
    blocks: tuple[Span, ...]
    """The parts of `whole` in their new order. No phrase reaches from one into another."""
    features: tuple[float, ...]


def with_detours(options: Options, length: int, offers: Sequence[Offer]) -> Chart:
    """The chart's positions are the lattice's nodes: a detour's own follow the one that it leaves."""
    detours = sorted(detour for offer in offers for detour in _detours(offer))
    inner = [0, *accumulate(whole.end - whole.start - 1 for whole, _, _ in detours)]
    leaving = np.searchsorted([detour.whole.start for detour in detours], np.arange(length + 1))
    nodes = np.arange(length + 1) + np.array(inner)[leaving]

    starts, ends = options.spans.T
    by_start = np.argsort(starts, kind="stable")
    firsts = starts[by_start].searchsorted(np.arange(length + 1))
    assert options.reordering is not None
    plain = np.zeros((len(starts), len(FEATURES)), np.float32)
    parts = [(np.arange(len(starts)), nodes[options.spans], plain, options.reordering)]
    for (whole, blocks, features), before in zip(detours, inner, strict=False):
        path = np.arange(whole.end - whole.start + 1) + whole.start + before
        path[[0, -1]] = nodes[list(whole)]
        read = 0
        for block in blocks:
            rows = by_start[firsts[block.start] : firsts[block.end]]
            rows = rows[ends[rows] <= block.end]
            steps = options.spans[rows] - block.start + read
            reordering = options.reordering[rows]
            for column, at_edge in ((0, starts[rows] == block.start), (3, ends[rows] == block.end)):
                # The decoder sees every step as monotone, which those between blocks are not.
                reordering[at_edge, column] = np.logaddexp(*reordering[at_edge, column + 1 : column + 3].T)
            parts.append((rows, path[steps], np.outer(steps[:, 0] == 0, features), reordering))
            read += block.end - block.start
    chart = Chart(int(nodes[-1]))
    chart.add_arrays(_copies(options, *(np.concatenate(column) for column in zip(*parts, strict=True))))
    return chart


def in_source_positions(derivation: Derivation) -> Derivation:
    """A derivation through the lattice, as one through the chart that it was made from."""
    steps = (Step(start, end, words, tag) for _, _, words, (start, end, tag) in derivation.steps)
    return derivation._replace(steps=tuple(steps))


def _detours(offer: Offer) -> list[_Detour]:
    """A pivot that closes its modifier may also open it afterwards, as a preposition."""
    start, middle, end, pivot = offer.swap
    whole, head, features = Span(start, end), Span(middle, end), (1.0, offer.odds, end - start)
    detours = [_Detour(whole, (head, Span(start, middle)), (*features, 0))]
    if pivot == middle - 1:
        detours.append(_Detour(whole, (head, Span(pivot, middle), Span(start, pivot)), (*features, 1)))
    return detours


def _copies(options: Options, rows: Longs, spans: Longs, features: Reals, reordering: Reals) -> Options:
    words = Sequences(np.asarray(options.words, np.int32), np.asarray(options.offsets, np.int64)).take(rows)
    old_spans, tag_of = options.spans, options.tag_of
    return Options(
        spans,
        words.starts,
        words.items,
        options.vocabulary,
        (*options.names, *FEATURES),
        np.hstack((options.features[rows], features)),
        lambda copy: (*old_spans[rows[copy]].tolist(), tag_of and tag_of(rows.item(copy))),
        reordering,
    )
