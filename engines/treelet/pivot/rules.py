"""Reordering rules around pivot words, learned from word links (Shi 2006).

A rule is a pattern with a weight. Where the source takes one pattern's relative frequency, the weights of
all that a swap matches add up to its log odds, so that rare patterns back off to common ones.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from engines.treelet.logistic import fit_odds
from engines.treelet.parsed import Labelled
from engines.treelet.pivot.swaps import Clause, Swap, holds
from mtcore.models.aligned_corpus import Link
from mtcore.models.sequences import Text
from mtcore.tuning.space import StoredWeight

OFFERS_A_PIVOT = 2
LEAST_ODDS = -2.5
"""In natural logs. A less likely swap is not offered."""


class Offer(NamedTuple):
    swap: Swap
    odds: float


class Rules(BaseModel):
    closes: dict[str, bool]
    """For each pivot, whether it is the last word of the modifier that it marks, or the first."""
    weights: dict[str, StoredWeight]

    @classmethod
    def learn(
        cls, pivots: Collection[str], sentences: Sequence[Sequence[Labelled]], links: Sequence[Sequence[Link]]
    ) -> "Rules":
        """Of the swaps around one pivot, the right ones are those that uncross the most links."""
        closes = _find_sides(pivots, sentences)
        patterns: list[list[str]] = []
        outcomes: list[bool] = []
        for words, own_links in zip(sentences, links, strict=True):
            clause = Clause(words)
            for pivot, swaps in _swaps_by_pivot(clause, words, closes):
                gains = [_uncrossed(swap, own_links) for swap in swaps]
                patterns += (clause.patterns(swap, pivot) for swap in swaps)
                outcomes += [0 < gain >= 0.8 * max(gains) for gain in gains]
        if not patterns:
            return cls(closes=closes, weights={})
        numbered = Text.of(patterns)
        features = numbered.sentences.items.reshape(len(patterns), -1)
        weights = fit_odds(features, np.array(outcomes), len(numbered.vocabulary))
        return cls(closes=closes, weights=dict(zip(numbered.vocabulary.words, weights.tolist(), strict=True)))

    def apply_to(self, words: Sequence[str]) -> bool:
        return any(holds(word, pivot) for word in words for pivot in self.closes)

    def offers(self, words: Sequence[Labelled]) -> list[Offer]:
        clause, offers = Clause(words), []
        for pivot, swaps in _swaps_by_pivot(clause, words, self.closes):
            scored = [
                Offer(swap, sum(self.weights.get(pattern, 0.0) for pattern in clause.patterns(swap, pivot)))
                for swap in swaps
            ]
            likely = [offer for offer in scored if offer.odds >= LEAST_ODDS]
            offers += sorted(likely, key=lambda offer: -offer.odds)[:OFFERS_A_PIVOT]
        return offers


def _find_sides(pivots: Collection[str], sentences: Sequence[Sequence[Labelled]]) -> dict[str, bool]:
    """A pivot closes its modifier if its head is usually before it. One that never occurs is left out."""
    votes = Counter(
        (word.word, word.head < at)
        for words in sentences
        for at, word in enumerate(words)
        if word.word in pivots
    )
    return {pivot: votes[pivot, True] > votes[pivot, False] for pivot, _ in sorted(votes)}


def _swaps_by_pivot(
    clause: Clause, words: Sequence[Labelled], closes: dict[str, bool]
) -> Iterator[tuple[str, list[Swap]]]:
    for at, word in enumerate(words):
        for pivot in closes:
            if holds(word.word, pivot):
                yield pivot, clause.swaps(at, pivot, closes[pivot])


def _uncrossed(swap: Swap, links: Sequence[Link]) -> int:
    """How many fewer pairs of links cross after the swap. The pivot's own are too unsure to count."""
    modifier = [target for at, target in links if swap.start <= at < swap.middle and at != swap.pivot]
    head = [target for at, target in links if swap.middle <= at < swap.end]
    return sum((left > right) - (left < right) for left in modifier for right in head)
