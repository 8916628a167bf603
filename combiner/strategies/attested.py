"""Turning a decoder's words back into text, if the pool vouches for how they are joined."""

from collections import Counter
from collections.abc import Sequence

from combiner.strategies.pool_model import SEAM_ORDER, ngrams_of
from confusion.votes import Ballot

_EDGE = -1


class Attested:
    def __init__(self, ballot: Ballot, spellings: Sequence[str]) -> None:
        """`spellings` gives the decoder's word for each of the ballot's pieces."""
        self._ballot = ballot
        self._numbers = {word: piece for piece, word in enumerate(spellings)}
        self._pieces: dict[tuple[int, ...], int] = {}
        self._most: Counter[tuple[int, ...]] = Counter()
        for row in ballot.weights.argsort(kind="stable").tolist():  # so the heaviest has the last word
            pieces = ballot.hypotheses[row]
            ngrams = self._ngrams([spellings[piece] for piece in pieces])
            self._pieces.update(zip(ngrams, pieces, strict=False))
            self._most |= Counter(ngrams)
        self._guarded = {self._guards(pieces) for pieces in ballot.hypotheses}

    def text(self, words: Sequence[str]) -> str | None:
        """Each word spaced and cased as it is after the same two words in the pool.

        None if it has a trigram more often than any hypothesis, or if no hypothesis has the same paired
        marks, numbers and fixed spans.
        """
        ngrams = self._ngrams(words)
        if not Counter(ngrams) <= self._most:
            return None
        pieces = [self._pieces[ngram] for ngram in ngrams[:-1]]
        if self._guards(pieces) not in self._guarded:
            return None
        return "".join(self._ballot.pieces[piece] for piece in pieces)

    def _ngrams(self, words: Sequence[str]) -> list[tuple[int, ...]]:
        padded = [*[_EDGE] * (SEAM_ORDER - 1), *(self._numbers[word] for word in words), _EDGE]
        return list(ngrams_of(padded, SEAM_ORDER))

    def _guards(self, pieces: Sequence[int]) -> tuple[int, ...]:
        return tuple(guard for piece in pieces if (guard := self._ballot.guards[piece]) >= 0)
