"""How much each distinct hypothesis of a pool counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from confusion.pieces import cut, guard, loose
from mtcore.text.placeholders import protected_spans
from mtcore.types import Pool

DEPTH = 10
"""How many hypotheses of an engine vote."""

_LOWER_RANK_CHARACTERS = 60_000
"""Ranks past the first are admitted, in turn, only while the pool is smaller than this."""


@dataclass(frozen=True, slots=True)
class Ballot:
    """A pool's distinct hypotheses as numbered pieces, with the engines behind each."""

    engines: tuple[str, ...]
    texts: list[str]
    """First-ranked ones come first."""
    firsts: int
    """How many of the texts some engine ranks first."""
    shares: NDArray[np.float64]
    """By text and engine. Each engine shares out one vote, so a long list does not outvote a short one."""
    trust: NDArray[np.float64]
    """By engine. It sums to one over the engines that answered, so a missing one changes no scale."""
    pieces: list[str]
    hypotheses: list[list[int]]
    """By text: its pieces, by number."""
    forms: list[str]
    """The pieces' distinct loose forms."""
    loose_hypotheses: list[list[int]]
    """By text: its loose forms, by number."""
    guards: list[int]
    """By piece: the number of what it is guarded as, or -1."""

    @classmethod
    def of(cls, pool: Pool, trust: Mapping[str, float] | None = None) -> Self:
        texts, firsts, shares = share_by_rank(pool)
        whole = [fixed.target.strip() for fixed in protected_spans(pool.segment)]
        pieces: dict[str, int] = {}
        hypotheses = [[pieces.setdefault(piece, len(pieces)) for piece in cut(text, whole)] for text in texts]
        forms: dict[str, int] = {}
        form_of = [forms.setdefault(loose(piece), len(forms)) for piece in pieces]
        guards = {"": -1}
        return cls(
            tuple(pool.lists),
            texts,
            firsts,
            shares,
            normalized_trust(pool, trust),
            list(pieces),
            hypotheses,
            list(forms),
            [[form_of[piece] for piece in hypothesis] for hypothesis in hypotheses],
            [guards.setdefault(guard(piece, whole), len(guards)) for piece in pieces],
        )

    @property
    def weights(self) -> NDArray[np.float64]:
        """By text, summing to one."""
        return np.asarray(self.shares @ self.trust)


def normalized_trust(pool: Pool, trust: Mapping[str, float] | None) -> NDArray[np.float64]:
    """The weights of the engines that answered, summing to one; equal without `trust`."""
    weights = np.array([trust[engine] if trust else 1.0 for engine in pool.lists])
    return weights / float(weights.sum())


def share_by_rank(pool: Pool) -> tuple[list[str], int, NDArray[np.float64]]:
    """Weigh each engine's hypotheses by 1 / (1 + rank), as Rosti et al. (2007) do."""
    rows: dict[str, int] = {}
    votes = []
    firsts = len({own[0].text for own in pool.lists.values()})
    for rank in range(min(DEPTH, max(map(len, pool.lists.values())))):
        if rank and sum(map(len, rows)) > _LOWER_RANK_CHARACTERS:
            break
        for column, own in enumerate(pool.lists.values()):
            if rank < len(own):
                votes.append((rows.setdefault(own[rank].text, len(rows)), column, 1 / (1 + rank)))
    shares = np.zeros((len(rows), len(pool.lists)))
    for row, column, share in votes:
        shares[row, column] += share
    return list(rows), firsts, shares / shares.sum(axis=0)
