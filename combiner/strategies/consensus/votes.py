"""The engines' votes on each n-gram: with absent engines filled in, and near-duplicates discounted."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from combiner.strategies.consensus.table import Floats, Table

VOTE_FEATURES = 10
_RIDGE = 1e-3


class Voters:
    """The engines that the weights know, and how much each is trusted."""

    def __init__(self, engines: Sequence[str], agreement: Floats, trust: Floats) -> None:
        self._engines = engines
        self._agreement = agreement.astype(float) + _RIDGE * np.eye(len(engines))
        self.trust = trust
        self._stand_ins = lru_cache(maxsize=256)(self._regress)

    def votes(self, table: Table) -> Floats:
        """By row and engine. An absent engine votes as those it usually agrees with do."""
        if len(table.engines) == len(self._engines):
            return table.holds
        return np.asarray(np.clip(table.holds @ self._stand_ins(table.engines), 0, 1))

    def trust_among(self, table: Table) -> Floats:
        """By candidate, summing to 1."""
        trust = self.trust[self._positions(table.engines)]
        return np.asarray(trust / trust.sum())

    def _regress(self, present: tuple[str, ...]) -> Floats:
        at = self._positions(present)
        return np.linalg.solve(self._agreement[np.ix_(at, at)], self._agreement[at]).astype(np.float32)

    def _positions(self, present: tuple[str, ...]) -> list[int]:
        return [self._engines.index(engine) for engine in present]


def measure_agreement(engines: Sequence[str], tables: Sequence[Table]) -> Floats:
    """For each two engines, the share of n-gram occurrences that both hold."""
    agreement, rows = np.zeros((len(engines), len(engines))), 0
    for table in tables:
        at = [engines.index(engine) for engine in table.engines]
        agreement[np.ix_(at, at)] += table.holds.T @ table.holds
        rows += len(table.holds)
    return (agreement / rows).astype(np.float32)


def similarity(votes: Floats) -> Floats:
    """For each two engines, the Dice overlap of their n-grams on this segment."""
    shared = votes.T @ votes + np.float32(_RIDGE)
    sizes = shared.diagonal()
    return np.asarray(2 * shared / (sizes + sizes[:, None]))


def originality(alike: Floats) -> Floats:
    """By engine: 1 for a text like no other, and about 1/k for each of k near-duplicates."""
    return np.asarray(1 / np.square(np.square(alike)).sum(axis=1))


def vote_features(table: Table, votes: Floats, trust: Floats, probability: Floats) -> Floats:
    """By row: how many, how trusted, how independent and, on this segment, how good its proposers are."""
    alike = similarity(votes)
    original = originality(alike)
    quality = probability @ votes / (votes.sum(axis=0) + 1)
    quality -= quality @ trust
    by_engine = (
        original,
        trust,
        trust * original / (trust @ original),
        quality * trust,
        quality,
        np.ones_like(trust),
    )
    sums = votes @ np.array(by_engine).T

    features = np.empty((len(votes), VOTE_FEATURES), np.float32)
    features[:, :2] = np.log(sums[:, :2])
    features[:, 2] = features[:, 0] - np.log(original.sum())
    features[:, 3:5] = sums[:, 2:4]
    features[:, 5] = sums[:, 4] / sums[:, 5]
    features[:, 6] = sums[:, 5] < 1.5
    features[:, 7] = (votes * trust).max(axis=1)
    features[:, 8:] = alike.sum() / alike.size, np.log(2 + table.lengths.sum() / len(table.lengths))
    return features
