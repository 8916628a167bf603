"""The paths of a network that are fit to read, as a lattice whose edges carry the votes.

A plain confusion network lets any arc follow any other, and so writes word pairs that no engine wrote. Here
a path may pass from one hypothesis to another only where both end in the same two words at the same
standing. The skeleton is always a path; so is the majority's, if every slot has one. Votes are counted on
n-grams, as in MEMT (Heafield et al., 2009).
"""

from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from confusion.network import Network
from confusion.standing import standings
from mtcore.native import confusion as native
from mtcore.search.chart import Chart
from mtcore.search.options import Options

_VOTES = ("votes_1", "votes_2", "votes_3", "votes_4")

_Lattice = tuple[NDArray[np.int32], NDArray[np.float32]]
"""Rows of start, end and piece (-1 ends the sentence); and their features."""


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
    if len(networks) == 1:
        edges, features = _lattice(networks[0], 0.0)
    else:
        priors = np.array([np.log(ballot.weights[own.frame.row]) - own.frame.edit_rate for own in networks])
        edges, features = _side_by_side(list(map(_lattice, networks, priors - np.logaddexp.reduce(priors))))
    has_word, offsets = edges[:, 2] >= 0, np.zeros(len(edges) + 1, np.int32)
    has_word.cumsum(out=offsets[1:])
    names = feature_names(ballot.engines)
    chart = Chart(int(edges[-1, 1]))
    chart.add_arrays(Options(edges[:, :2], offsets, edges[:, 2][has_word], ballot.pieces, names, features))
    return chart


def _side_by_side(lattices: Sequence[_Lattice]) -> _Lattice:
    length = 1 + sum(int(edges[-1, 1]) - 1 for edges, _ in lattices)
    taken = 0
    for edges, _ in lattices:
        nodes, end = edges[:, :2], int(edges[-1, 1])
        nodes[:] = np.where(nodes == end, length, np.where(nodes == 0, 0, nodes + taken))
        taken += end - 1
    edges, features = zip(*lattices, strict=True)
    return np.concatenate(edges), np.concatenate(features)


def _lattice(network: Network, prior: float) -> _Lattice:
    ballot, positions = network.ballot, network.positions
    hypotheses, weights, shares = ballot.hypotheses, ballot.weights.tolist(), ballot.shares
    winners = native.majority(hypotheses, positions, weights)
    path = [piece for piece in winners if piece >= 0]
    if path and path not in hypotheses and ballot.keeps_guarded(path):  # it joins them, without a vote
        places = count()
        own = [next(places) if piece >= 0 else -1 for piece in winners]
        hypotheses, weights = [*hypotheses, path], [*weights, 0.0]
        positions = np.concatenate((positions, [own]), dtype=np.int32)
        shares = np.concatenate((shares, np.zeros((1, len(ballot.engines)))))
    rows = standings(ballot, hypotheses)
    return native.unfold(hypotheses, rows, positions, weights, shares, network.frame.row, prior)
