"""Fitting `consensus` to references."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from combiner.strategies.consensus.memory import document_features, habits_of_others, learn_habits
from combiner.strategies.consensus.model import Belief, domain_features
from combiner.strategies.consensus.parameters import Learned
from combiner.strategies.consensus.quotes import QuoteStyle
from combiner.strategies.consensus.recency import Recency
from combiner.strategies.consensus.search import search
from combiner.strategies.consensus.table import ORDERS, Floats, Table, passages, sigmoid
from combiner.strategies.consensus.votes import Voters, measure_agreement
from combiner.strategies.consensus.words import folded_words
from mtcore.cores import map_on_cores
from mtcore.progress import Progress, track
from mtcore.types import Example

Labels = NDArray[np.bool_]

_FIRST_PENALTY, _SECOND_PENALTY, _DOMAIN_PENALTY = 20, 150, 300
_LEAST_DOMAIN_SEGMENTS = 20
_BLOCK = 25
"""Without documents, this many neighbours are taken to share their terms."""
_TRUST_FLOOR = 0.3
"""The part of the trust that is shared equally, so that every engine can be a witness."""
_BONUS_RANGE = 0.4, 0.9
"""Lower, and words are dropped for being uncertain; higher, and any word is worth having."""


def fit(engines: Sequence[str], examples: Sequence[Example], progress: Progress) -> Learned:
    tables = [Table(pool) for pool, _ in track(examples, "Counting n-grams", progress)]
    references = [reference for _, reference in examples]
    labels = [table.matches(reference) for table, reference in zip(tables, references, strict=True)]

    progress("Learning which n-grams are right", 0, 3)
    agreement = measure_agreement(engines, tables)
    voters = Voters(engines, agreement, np.ones(len(engines), np.float32))
    votes = [voters.votes(table) for table in tables]
    features = list(map(Table.first_features, tables, votes))
    first_stage, first = _fit_stage(tables, features, labels, _FIRST_PENALTY)
    voters.trust = _trust(first_stage[:, : len(engines)])

    progress("Learning which n-grams are right", 1, 3)
    probabilities = [sigmoid(logit) for logit in first]
    residuals = [right - probability for right, probability in zip(labels, probabilities, strict=True)]
    habits = habits_of_others(tables, residuals, _groups(tables))
    context = [
        block
        for passage in passages([table.segment for table in tables])
        for block in document_features(tables[passage], first[passage])
    ]
    features = [
        table.second_features(own, voters.trust, logit, habit, around)
        for table, own, logit, habit, around in zip(tables, votes, first, habits, context, strict=True)
    ]
    second_stage, second = _fit_stage(tables, features, labels, _SECOND_PENALTY, refining=True)

    progress("Learning which n-grams are right", 2, 3)
    domains = _fit_domains(tables, votes, second, labels)
    recency_stage = _fit_recency(tables, votes, second, labels, references)
    precision = _best_precision(tables, labels)
    beliefs = [
        Belief(sigmoid(logit), precision, voters.trust_among(table))
        for table, logit in zip(tables, second, strict=True)
    ]
    return Learned(
        segments=len(tables),
        agreement=agreement.tolist(),
        trust=voters.trust.tolist(),
        first_stage=first_stage.tolist(),
        second_stage=second_stage.tolist(),
        domains=domains,
        recency_stage=recency_stage.tolist(),
        habits=learn_habits(tables, residuals),
        precision=tuple(precision.tolist()),
        length_bonus=_fit_length(tables, beliefs, references, progress),
        quotes=QuoteStyle.of_references(references),
    )


def regress(features: Floats, labels: Labels, penalty: float, *, refining: bool) -> Floats:
    """Weights, then bias. When refining, the first feature is an earlier logit, and goes unpenalised."""
    mean, scale = np.zeros(features.shape[1]), np.ones(features.shape[1])
    if refining and len(features):
        mean, scale = features.mean(axis=0), features.std(axis=0) + 0.05
        scale[0] = 0.1
    # One right and one wrong row of average features keep the fit defined on the tiniest tune sets.
    rows = np.concatenate([(features - mean) / scale, np.zeros((2, features.shape[1]))])
    model = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-3)
    weights = model.fit(rows, np.append(labels, [True, False])).coef_[0] / scale
    return np.append(weights, model.intercept_[0] - weights @ mean).astype(np.float32)


def _fit_stage(
    tables: list[Table],
    features: list[Floats],
    labels: list[Labels],
    penalty: float,
    *,
    refining: bool = False,
) -> tuple[Floats, list[Floats]]:
    """A regression an order, and their logits for each table."""

    def fit_order(order: int) -> Floats:
        # The first two rows are the edges, which every reference has.
        rows = [slice(max(2, table.bounds[order]), table.bounds[order + 1]) for table in tables]
        chosen = np.concatenate([own[at] for own, at in zip(features, rows, strict=True)])
        right = np.concatenate([own[at] for own, at in zip(labels, rows, strict=True)])
        return regress(chosen, right, penalty, refining=refining)

    weights = np.array(map_on_cores(fit_order, range(ORDERS)))
    return weights, [table.logits(own, weights) for table, own in zip(tables, features, strict=True)]


def _fit_domains(
    tables: list[Table], votes: list[Floats], logit: list[Floats], labels: list[Labels]
) -> dict[str, list[float]]:
    """Learn whom to trust more in each domain, and update `logit` to match."""
    sizes = Counter(table.segment.domain for table in tables)
    domains = {}
    for domain, size in sizes.items():
        if domain and _LEAST_DOMAIN_SEGMENTS <= size < len(tables):
            members = [at for at, table in enumerate(tables) if table.segment.domain == domain]
            features = [domain_features(votes[at], logit[at]) for at in members]
            right = np.concatenate([labels[at] for at in members])
            weights = regress(np.concatenate(features), right, _DOMAIN_PENALTY, refining=True)
            for at, own in zip(members, features, strict=True):
                logit[at] = own @ weights[:-1] + weights[-1]
            domains[domain] = weights.tolist()
    return domains


def _fit_recency(
    tables: list[Table], votes: list[Floats], logit: list[Floats], labels: list[Labels], references: list[str]
) -> Floats:
    """Take the references as a stream of corrections, and learn how much each says about the next."""
    recency, features = Recency.blank(votes[0].shape[1]), []
    for table, own, before, right, reference in zip(tables, votes, logit, labels, references, strict=True):
        features.append(recency.features(table, own, before))
        recency = recency.after(table, own, right - sigmoid(before), reference)
    return _fit_stage(tables, features, labels, _SECOND_PENALTY, refining=True)[0]


def _trust(weights: Floats) -> Floats:
    earned = np.maximum(weights.mean(axis=0), 1e-6)
    return np.asarray((1 - _TRUST_FLOOR) * earned / earned.sum() + _TRUST_FLOOR / len(earned))


def _groups(tables: list[Table]) -> list[int]:
    """Which segments share their terms, so that none is predicted from another's reference."""
    named = len({table.segment.document for table in tables}) > 2
    names = [(named and table.segment.document) or at // _BLOCK for at, table in enumerate(tables)]
    return [number for number, (_, run) in enumerate(groupby(names)) for _ in run]


def _best_precision(tables: list[Table], labels: list[Labels]) -> Floats:
    """By order, the n-gram precision of the engine with the best mean."""
    counts: dict[str, NDArray[np.float64]] = {}
    for table, right in zip(tables, labels, strict=True):
        by_order = np.repeat(np.eye(ORDERS, dtype=bool), np.diff(table.bounds), axis=1)[:, 2:]
        own = np.array([by_order & right[2:], by_order]) @ table.holds()[2:]
        for at, engine in enumerate(table.engines):
            counts[engine] = counts.get(engine, np.array([[1.0], [2.0]])) + own[:, :, at]
    precisions = [np.asarray(hits / offered, np.float32) for hits, offered in counts.values()]
    return max(precisions, key=lambda precision: float(np.log(precision).sum()))


def _fit_length(
    tables: list[Table], beliefs: list[Belief], references: list[str], progress: Progress
) -> float:
    """The bonus at which the output is as long as the references, by bisection."""
    wanted = sum(len(folded_words(reference)) for reference in references)
    pairs = list(zip(tables, beliefs, strict=True))

    def length(bonus: float) -> int:
        return sum(map_on_cores(lambda pair: next(search(*pair, bonus)).length, pairs))

    low, high = _BONUS_RANGE
    for _ in track(range(5), "Fitting the length", progress):
        middle = (low + high) / 2
        low, high = (middle, high) if length(middle) < wanted else (low, middle)
    return (low + high) / 2
