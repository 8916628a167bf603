"""The paths of a network that are fit to read, as a lattice whose edges carry the votes.

A plain confusion network lets any arc follow any other, and so writes word pairs that no engine wrote. Here
a path may pass from one hypothesis to another only where both end in the same two words at the same
standing. The skeleton is always a path; so is the majority's, if every slot has one. Votes are counted on
n-grams, as in MEMT (Heafield et al., 2009).
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from confusion.network import Network
from confusion.standing import standings
from mtcore.native import confusion as native
from mtcore.search.chart import Chart
from mtcore.search.options import Options

_VOTES = ("votes_1", "votes_2", "votes_3", "votes_4")
_SMOOTHING = 0.02
"""Keeps the logarithm of an all but ignored engine's vote from swamping the other features."""


def feature_names(engines: Sequence[str]) -> tuple[str, ...]:
    """The features of a path.

    `votes_N`: the weight of the hypotheses that have each of its N-grams in that slot.
    `posterior`: the log weight of its arcs. `empty_arcs`: how many are empty.
    `omitted`: the weight of the words that those pass over. `skeleton`: its words that are the skeleton's.
    `prior`: the log prior of its network. `against:ENGINE`: that engine's vote for other arcs.
    """
    against = (f"against:{engine}" for engine in engines)
    return (*_VOTES, "posterior", "empty_arcs", "omitted", "skeleton", "prior", *against)


def chart_of(networks: Sequence[Network]) -> Chart:
    """A monotone chart whose positions are the nodes of one ballot's lattices, which share both ends.

    Its words are the ballot's pieces.
    """
    ballot = networks[0].ballot
    priors = np.array([np.log(ballot.weights[each.frame.row]) - each.frame.edit_rate for each in networks])
    lattices = list(map(_lattice, networks, priors - np.logaddexp.reduce(priors)))
    length = 1 + sum(int(edges[-1, 1]) - 1 for edges, _ in lattices)
    taken = 0
    for edges, _ in lattices:
        nodes, end = edges[:, :2], int(edges[-1, 1])
        nodes[:] = np.where(nodes == end, length, np.where(nodes == 0, 0, nodes + taken))
        taken += end - 1
    edges, features = (np.concatenate(parts) for parts in zip(*lattices, strict=True))
    words = edges[:, 2]
    offsets = np.concatenate(([0], np.cumsum(words >= 0)))
    names = feature_names(ballot.engines)
    chart = Chart(length)
    chart.add_arrays(Options(edges[:, :2], offsets, words[words >= 0], ballot.pieces, names, features))
    return chart


def _lattice(network: Network, prior: float) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Rows of start, end, piece (-1 ends the sentence), first slot passed and slot; and their features."""
    ballot, pieces = network.ballot, network.pieces()
    hypotheses, positions, weights = _voters(network, pieces[:-1])
    edges, votes = native.unfold(hypotheses, standings(ballot, hypotheses), positions, weights)
    edges, votes = edges.reshape(-1, 5), votes.reshape(-1, len(_VOTES))
    start, _, piece, first, slot = edges.T
    engines_with_words = (pieces >= 0) @ ballot.shares
    in_words = engines_with_words @ ballot.trust
    by_slot = np.column_stack((_log(1 - in_words), in_words, engines_with_words))
    running = np.cumsum(by_slot, axis=0) - by_slot
    passed = running[slot] - running[first]
    others = pieces[slot] != piece[:, None]
    features = (
        votes,
        _log(votes[:, 0]) + passed[:, 0],
        slot - first,
        passed[:, 1],
        ~others[:, network.frame.row],
        prior * (start == 0),
        passed[:, 2:] + others @ ballot.shares,
    )
    return edges, np.column_stack(features).astype(np.float32)


def _voters(
    network: Network, pieces: NDArray[np.int32]
) -> tuple[list[list[int]], NDArray[np.int32], list[float]]:
    """The hypotheses, their positions and their weights; and the majority's path, which has no vote."""
    ballot, weights = network.ballot, network.ballot.weights
    # A majority, where there is one, is the weighted median.
    order, slots = pieces.argsort(axis=1), np.arange(len(pieces))
    medians = pieces[slots, order[slots, (weights[order].cumsum(axis=1) > 0.5).argmax(axis=1)]]
    if ((pieces == medians[:, None]) @ weights > 0.5 + 1e-9).all():
        path = medians[medians >= 0].tolist()
        if path and path not in ballot.hypotheses and ballot.keeps_guarded(path):
            positions = np.where(medians >= 0, np.cumsum(medians >= 0) - 1, -1)
            rows = np.vstack((network.positions, positions), dtype=np.int32)
            return [*ballot.hypotheses, path], rows, [*weights.tolist(), 0.0]
    return ballot.hypotheses, network.positions, weights.tolist()


def _log(weights: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.log((weights + _SMOOTHING) / (1 + _SMOOTHING))
