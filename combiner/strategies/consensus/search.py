"""The text with the highest expected BLEU that safe edits of a good candidate can reach."""

from typing import NamedTuple

import numpy as np

from combiner.strategies.consensus.model import Belief
from combiner.strategies.consensus.quotes import fold_quotes, harmonize
from combiner.strategies.consensus.table import ORDERS, Floats, Table
from mtcore.deadline import NEVER, Deadline
from mtcore.text.tokens import tokenize

_STARTS = 3
_VITAL_WEIGHT = 2.0
"""What a number or a negation that every engine has is worth beyond its BLEU, in words."""


class Found(NamedTuple):
    score: float
    start: int
    """The candidate that the search began with."""
    pieces: list[tuple[int, int, int]]
    """Runs of tokens, as (candidate, begin, end)."""

    @property
    def length(self) -> int:
        return sum(end - begin for _, begin, end in self.pieces)


def search(table: Table, belief: Belief, length_bonus: float, deadline: Deadline = NEVER) -> list[Found]:
    """The candidates, and edits of the best few; best first. Some may spell the same text."""
    values = _row_values(table, belief, length_bonus)
    scores: list[float] = (values @ table.holds).tolist()
    trust, lengths = belief.trust.tolist(), table.lengths.tolist()
    whole: dict[str, Found] = {}
    for at in sorted(range(len(scores)), key=lambda at: (-scores[at], -trust[at])):
        whole.setdefault(table.texts[at], Found(scores[at], at, [(at, 0, lengths[at])]))
    found = list(whole.values())
    guards = table.roles, table.stems, belief.trust
    for _, start, _ in found[:_STARTS]:
        score, pieces = table.ngrams.edit(*guards, values, -1 / ORDERS, start, deadline.remaining)
        found.append(Found(score, start, pieces))
    # Rounded, so that of two ways to one text, the shorter wins.
    return sorted(found, key=lambda result: -round(result.score, 3))


def spell(table: Table, found: Found) -> str:
    """Cut the pieces from their candidates, spacing and all."""
    if found.pieces in ([], [(found.start, 0, table.lengths[found.start])]):
        return table.texts[found.start]
    ends = {
        candidate: [0, *(token.end for token in tokenize(fold_quotes(table.texts[candidate])))]
        for candidate in {candidate for candidate, _, _ in found.pieces}
    }
    text = "".join(table.texts[at][ends[at][begin] : ends[at][end]] for at, begin, end in found.pieces)
    return harmonize(text, [table.texts[found.start], *table.texts])


def _row_values(table: Table, belief: Belief, length_bonus: float) -> Floats:
    """BLEU linearised around a good candidate (after Tromble et al. 2008), in words."""
    values = (belief.probability / belief.precision[table.order] - 1) / np.float32(ORDERS)
    words = slice(table.bounds[1])
    majority = 2 * (table.holds[words] @ belief.trust) - 1
    values[words] += length_bonus + _VITAL_WEIGHT * table.vital * np.maximum(majority, 0)
    return np.asarray(values)
