"""The paths of a network that are fit to read, as a lattice whose edges carry the votes.

A plain confusion network lets any arc follow any other, and so writes word pairs that no engine wrote.
Here a path may pass from one hypothesis to another only where both end in the same two words (or one,
within a run of majority words), and have used the same paired marks, numbers and fixed spans. Votes are
counted on n-grams, as MEMT (Heafield et al., 2009) counts them. The skeleton is always a path.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from confusion.network import Network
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


def chart_of(networks: Sequence[Network], vocabulary: Sequence[str]) -> Chart:
    """A monotone chart whose positions are the nodes of one ballot's lattices, which share both ends.

    `vocabulary` spells each of the ballot's pieces for the decoder. An option's tag is its piece.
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
    words, pieces = edges[:, 2].copy(), [*ballot.pieces, ""]
    offsets = np.concatenate(([0], np.cumsum(words >= 0)))
    names = feature_names(ballot.engines)
    chart = Chart(length)
    chart.add_arrays(
        Options(
            edges[:, :2],
            offsets,
            words[words >= 0],
            vocabulary,
            names,
            features,
            lambda at: pieces[words[at]],
        )
    )
    return chart


def _lattice(network: Network, prior: float) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Rows of start, end, piece (-1 ends the sentence), first slot passed and slot; and their features."""
    ballot, weights = network.ballot, network.ballot.weights
    edges, votes = native.unfold(ballot.hypotheses, network.positions, weights.tolist(), ballot.guards)
    edges, votes = edges.reshape(-1, 5), votes.reshape(-1, len(_VOTES))
    start, _, piece, first, slot = edges.T
    pieces = network.pieces()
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


def _log(weights: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.log((weights + _SMOOTHING) / (1 + _SMOOTHING))
