"""Phrase extraction and scoring (Koehn et al. 2003).

Phrase probabilities are smoothed by modified Kneser-Ney (Foster et al. 2006) where Moses has Good-Turing.
A pair keeps the links and lexical weights of its likeliest occurrence, not of its commonest.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mtcore.cores import map_on_cores
from mtcore.models.aligned_corpus import LINK_BASE, AlignedCorpus, Link, pack_links
from mtcore.models.arrays import Integers, Ints, Longs, Reals, pair_keys, split_keys
from mtcore.models.lexicon import Lexicon
from mtcore.models.phrase_table import MOSES_FEATURES, ORIENTATIONS, PhraseTable, Side
from mtcore.models.phrase_trie import number_phrases
from mtcore.models.sequences import Sequences, Text
from mtcore.native import phrases as native
from mtcore.types import Span

MAX_LENGTH = 7
FEATURES = (*MOSES_FEATURES, "frequency")
"""`frequency` is minus one over the pair's count: it lets tuning distrust what was seen once."""
ORIENTATION_SMOOTHING = 1.5

OCCURRENCE = np.dtype(
    [(name, np.int32) for name in ("sentence", "first_link", "end_link")]
    + [(name, np.int16) for name in ("source_start", "source_end", "target_start", "target_end")]
    + [(name, np.int16) for name in ("previous", "next")]
)
"""Mirrors `Occurrence` in native/phrases/extract.h."""
Occurrences = NDArray[np.void]


def find_occurrences(corpus: AlignedCorpus, max_length: int = MAX_LENGTH) -> Occurrences:
    """Every phrase pair that is consistent with the links, in corpus order."""
    return _extract(
        corpus.source.sentences.lengths, corpus.target.sentences.lengths, corpus.links, max_length
    )


def phrase_spans(
    links: Iterable[Link], source_length: int, target_length: int, max_length: int = MAX_LENGTH
) -> list[tuple[Span, Span]]:
    """The phrase pairs of one aligned sentence pair, as spans of word positions."""
    packed = Sequences.of([pack_links(links)])
    found = _extract(np.array([source_length]), np.array([target_length]), packed, max_length)
    bounds = found[["source_start", "source_end", "target_start", "target_end"]].tolist()
    return [(Span(start, end), Span(first, last)) for start, end, first, last in bounds]


def bounds_in(text: Text, found: Occurrences, side: str) -> tuple[Longs, Longs]:
    """Where the occurrences' `source` or `target` phrases start and end among all the words of `text`."""
    first = text.sentences.starts[found["sentence"]]
    return first + found[f"{side}_start"], first + found[f"{side}_end"]


def lexical_weights(corpus: AlignedCorpus, found: Occurrences) -> tuple[Reals, Reals]:
    """The log lexical weight of each occurrence: of its source given its target, and the reverse."""

    def summed(weights: Reals, text: Text, side: str) -> Reals:
        running, (starts, ends) = np.append(0, np.cumsum(weights)), bounds_in(text, found, side)
        return (running[ends] - running[starts]).astype(np.float32)

    of_source, of_target = Lexicon.count(corpus).word_weights(corpus)
    return summed(of_source, corpus.source, "source"), summed(of_target, corpus.target, "target")


def extract_table(corpus: AlignedCorpus, max_length: int = MAX_LENGTH) -> PhraseTable:
    return tabulate(corpus, find_occurrences(corpus, max_length))[0]


def tabulate(corpus: AlignedCorpus, found: Occurrences) -> tuple[PhraseTable, Ints, Ints]:
    """The table of these occurrences, and each one's node in its source trie and in its target trie."""
    (source_trie, source_nodes), (target_trie, target_nodes) = map_on_cores(
        lambda side: number_phrases(side[0].sentences.items, *bounds_in(side[0], found, side[1])),
        [(corpus.source, "source"), (corpus.target, "target")],
    )
    keys, rows, counts = np.unique(
        pair_keys(source_nodes, target_nodes), return_inverse=True, return_counts=True
    )
    sources, targets = split_keys(keys)
    inverse, direct = lexical_weights(corpus, found)
    best = _best_of_each(rows, inverse + direct, len(keys))
    scores = [
        smoothed_conditional(counts, targets, sources),
        inverse[best],
        smoothed_conditional(counts, sources, targets),
        direct[best],
        -1 / counts,
    ]
    reordering = [_orientations(found[way], rows, sources) for way in ("previous", "next")]
    table = PhraseTable.arrange(
        FEATURES,
        Side(corpus.source.vocabulary, source_trie, sources),
        Side(corpus.target.vocabulary, target_trie, targets),
        np.stack(scores, axis=1, dtype=np.float32),
        np.hstack(reordering, dtype=np.float32),
        counts.astype(np.float32),
        _inner_links(corpus, found[best]),
    )
    return table, source_nodes, target_nodes


def _extract(source_lengths: Longs, target_lengths: Longs, links: Sequences, max_length: int) -> Occurrences:
    found = native.extract(source_lengths, target_lengths, links.items, links.starts, max_length)
    return np.frombuffer(found, OCCURRENCE)


def _best_of_each(rows: Longs, merits: Reals, size: int) -> Longs:
    """For each row, its last occurrence of the highest merit."""
    highest, best = np.full(size, -np.inf, merits.dtype), np.zeros(size, np.int64)
    np.maximum.at(highest, rows, merits)
    winners = np.flatnonzero(merits == highest[rows])
    np.maximum.at(best, rows[winners], winners)
    return best


def smoothed_conditional(counts: Longs, given: Ints, predicted: Ints) -> Reals:
    """The log of p(predicted | given) for each row, by modified Kneser-Ney."""
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5] + 1.0
    times = np.arange(1, 4)
    by_count = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    discounts = by_count.clip(0.1, times - 0.1)[np.minimum(counts, 3) - 1]
    spread = np.bincount(given, discounts)[given] * np.bincount(predicted)[predicted] / max(len(counts), 1)
    probabilities: Reals = (counts - discounts + spread) / np.bincount(given, counts)[given]
    return np.log(probabilities, dtype=np.float32)


def _orientations(seen: Integers, rows: Longs, sources: Ints) -> Reals:
    """Each row's log distribution, smoothed towards its source phrase's, and that towards the corpus's."""

    def smoothed(counts: Reals, prior: Reals) -> Reals:
        weighted: Reals = counts + ORIENTATION_SMOOTHING * prior
        return weighted / weighted.sum(axis=-1, keepdims=True)

    kinds = range(ORIENTATIONS)
    of_row = np.stack([np.bincount(rows[seen == kind], minlength=len(sources)) for kind in kinds], axis=1)
    of_source = np.stack([np.bincount(sources, of_row[:, kind]) for kind in kinds], axis=1)
    overall = smoothed(of_source.sum(axis=0), np.full(ORIENTATIONS, 1 / ORIENTATIONS))
    prior = smoothed(of_source, overall).astype(np.float32)[sources]
    return np.log(smoothed(of_row.astype(np.float32), prior))


def _inner_links(corpus: AlignedCorpus, found: Occurrences) -> Sequences:
    first = corpus.links.starts[found["sentence"]]
    links = Sequences.cut(corpus.links.items, first + found["first_link"], first + found["end_link"])
    corners = found["source_start"].astype(np.int32) * LINK_BASE + found["target_start"]
    return Sequences(links.items - np.repeat(corners, links.lengths), links.starts)
