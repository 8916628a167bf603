"""A language model of one pool, through which the shared decoder counts the engines' votes on n-grams."""

from collections.abc import Iterator, Sequence

import numpy as np

from mtcore.models.ngram import END, MARKERS, START, Level, NgramModel

ORDER = 4
SEAM_ORDER = 3
"""A seam is an n-gram up to this length that no hypothesis has."""


def pool_model(hypotheses: Sequence[Sequence[str]], weights: Sequence[float], seam_cost: float) -> NgramModel:
    """A model whose scores are votes, not log probabilities.

    A word scores the weight of the hypotheses that hold it, plus that of those that hold it after the last
    word, and so on up to `ORDER`. Each step back from a seam costs `seam_cost`.
    """
    numbers = dict.fromkeys(MARKERS, 0)
    rows = [[START, *(numbers.setdefault(word, len(numbers)) for word in own), END] for own in hypotheses]
    shorter: dict[tuple[int, ...], int] = {(): 0}
    scores = np.zeros(1)
    levels = []
    for order in range(1, ORDER + 1):
        votes: dict[tuple[int, ...], float] = {(word,): 0.0 for word in range(len(numbers)) if order == 1}
        for row, weight in zip(rows, weights, strict=True):
            for ngram in dict.fromkeys(ngrams_of(row, order)):
                votes[ngram] = votes.get(ngram, 0.0) + weight
        prefixes, suffixes, words = (
            np.array([(shorter[ngram[:-1]], shorter[ngram[1:]], ngram[-1]) for ngram in votes], np.int64)
            .reshape(-1, 3)
            .T
        )
        scores = scores[suffixes] + np.fromiter(votes.values(), np.float64)
        backoffs = np.full(len(votes), -seam_cost if order < SEAM_ORDER else 0.0)
        levels.append(Level(prefixes, words, scores, backoffs))
        shorter = {ngram: row for row, ngram in enumerate(votes)}
    return NgramModel.of(list(numbers), levels)


def ngrams_of(row: Sequence[int], order: int) -> Iterator[tuple[int, ...]]:
    return zip(*(row[at:] for at in range(order)), strict=False)
