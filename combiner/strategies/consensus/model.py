"""How likely a right translation is to hold each n-gram of a pool."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from combiner.strategies.consensus.memory import DOCUMENT_FEATURES, Habits, document_features
from combiner.strategies.consensus.parameters import Learned
from combiner.strategies.consensus.recency import RECENCY_FEATURES, Recency
from combiner.strategies.consensus.table import ORDERS, Floats, Table
from combiner.strategies.consensus.votes import VOTE_FEATURES, Voters, originality, similarity, vote_features
from combiner.strategies.consensus.words import SHAPES

_PARTS = 5


class Belief(NamedTuple):
    """What a model makes of one table."""

    probability: Floats
    """By row."""
    precision: Floats
    """By order: what a good candidate reaches, and so what an n-gram must beat to be worth its place."""
    trust: Floats
    """By candidate, summing to 1."""


class PlainVote:
    """The untuned model: an n-gram's share of the votes, with near-duplicate candidates counted once."""

    def predict(self, document: Sequence[Table]) -> list[Belief]:
        return [self._predict(table) for table in document]

    def _predict(self, table: Table) -> Belief:
        trust = originality(similarity(table.holds))
        trust /= trust.sum()
        share = table.holds @ trust
        hits, offered = (np.bincount(table.order, values, ORDERS) + 1e-6 for values in (share * share, share))
        return Belief(share, (hits / offered).astype(np.float32), trust)


class LearnedVote:
    """Logistic regressions, one an order: on the votes, then on their context, the domain and recency."""

    def __init__(self, engines: Sequence[str], learned: Learned) -> None:
        count = len(engines)
        width = count + 2 * _PARTS + VOTE_FEATURES + SHAPES + 1 + DOCUMENT_FEATURES
        self._voters = Voters(engines, _array(learned.agreement, count, count), _array(learned.trust, count))
        self._first = _array(learned.first_stage, ORDERS, count + 2)
        self._second = _array(learned.second_stage, ORDERS, width + 1)
        self._domains = {name: _array(own, count + 2) for name, own in learned.domains.items()}
        self._recency_stage = _array(learned.recency_stage, ORDERS, RECENCY_FEATURES + 1)
        self._recency: Recency | None = None
        self._habits = Habits(learned.habits)
        self._precision = _array(learned.precision, ORDERS)

    def predict(self, document: Sequence[Table]) -> list[Belief]:
        beliefs = []
        for table, (votes, logit) in zip(document, self._tuned_logits(document), strict=True):
            if self._recency:
                logit = logits(table, self._recency.features(table, votes, logit), self._recency_stage)
            beliefs.append(Belief(sigmoid(logit), self._precision, self._voters.trust_among(table)))
        return beliefs

    def corrected(self, table: Table, correction: str) -> Self:
        """A copy that also remembers this correction."""
        ((votes, logit),) = self._tuned_logits([table])
        residuals = table.matches(correction) - sigmoid(logit)
        model = copy(self)
        model._recency = (self._recency or Recency.blank(votes.shape[1])).after(
            table, votes, residuals, correction
        )
        return model

    def _tuned_logits(self, document: Sequence[Table]) -> Iterator[tuple[Floats, Floats]]:
        """Each table's votes and logits."""
        votes = [self._voters.votes(table) for table in document]
        first = [
            logits(table, first_features(own), self._first)
            for table, own in zip(document, votes, strict=True)
        ]
        context = document_features(document, [sigmoid(own) for own in first])
        for table, own, logit, around in zip(document, votes, first, context, strict=True):
            habits = self._habits.recall(table)
            features = second_features(table, own, self._voters.trust, logit, habits, around)
            logit = logits(table, features, self._second)
            if (domain := self._domains.get(table.segment.domain)) is not None:
                logit = domain_features(own, logit) @ domain[:-1] + domain[-1]
            yield own, logit


def first_features(votes: Floats) -> Floats:
    return np.concatenate([votes, np.log(votes.sum(axis=1, keepdims=True))], axis=1)


def second_features(
    table: Table, votes: Floats, trust: Floats, logit: Floats, habits: Floats, document: Floats
) -> Floats:
    """The first stage's logit comes first."""
    parts = table.ngrams.parts
    voting = vote_features(table, votes, trust, sigmoid(logit))
    return np.concatenate([parts(logit), parts(habits), document, voting, table.shapes, votes], axis=1)


def domain_features(votes: Floats, logit: Floats) -> Floats:
    return np.concatenate([logit[:, None], votes], axis=1)


def logits(table: Table, features: Floats, weights: Floats) -> Floats:
    """Apply to each row the regression of its order."""
    by_order = features @ weights[:, :-1].T + weights[:, -1]
    return np.asarray(by_order[np.arange(len(features)), table.order])


def sigmoid(logit: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * logit))


def _array(values: Sequence[float] | Sequence[Sequence[float]], *shape: int) -> Floats:
    array = np.array(values, np.float32)
    if array.shape != shape:
        raise ValueError(f"a table of shape {array.shape} should have the shape {shape}")
    return array
