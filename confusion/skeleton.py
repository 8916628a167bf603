"""Choosing the hypothesis whose word order a network takes (Rosti et al., 2007).

The paper compares hypotheses by TER. Here the edit rate has no shifts, which costs far less.
"""

from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from confusion.votes import Ballot


class Skeleton(NamedTuple):
    """A first-ranked hypothesis, and how the others stand to it."""

    row: int
    edit_rate: float
    """The weighted mean over the hypotheses, with the skeleton as their reference."""
    order: list[int]
    """The rows in the order in which they are aligned: the nearest first, so the skeleton leads."""


def rank_skeletons(ballot: Ballot) -> list[Skeleton]:
    """Every first-ranked hypothesis, the one that agrees most with the pool first."""
    hypotheses = ballot.loose_hypotheses
    # Given one list twice, `cdist` compares each pair once.
    firsts = hypotheses if ballot.firsts == len(hypotheses) else hypotheses[: ballot.firsts]
    edits = cdist(firsts, hypotheses, scorer=Levenshtein.distance)
    lengths = [max(1, len(hypothesis)) for hypothesis in firsts]
    weights = ballot.weights
    rates = edits @ weights / lengths
    orders = np.argsort(edits, kind="stable").tolist()
    ranking = np.lexsort((-weights[: ballot.firsts], rates.round(9))).tolist()
    return [Skeleton(row, float(rates[row]), orders[row]) for row in ranking]
