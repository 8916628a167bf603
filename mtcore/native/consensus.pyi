import numpy as np
from numpy.typing import NDArray

class Ngrams:
    """A pool's 1- to 4-grams. A row is the k-th occurrence of one; rows are sorted by order."""

    def __init__(self, candidates: list[list[int]], word_count: int, /) -> None:
        """Each candidate begins and ends with word 0."""

    def holds(self) -> NDArray[np.float32]:
        """By row and candidate: 1 where it has that occurrence."""

    def layout(self) -> NDArray[np.int32]:
        """By row: the order, the last word, and the rows without its last word and without its first."""

    def keys(self, word_keys: NDArray[np.uint64], multiplier: int, /) -> NDArray[np.uint64]:
        """By row: the polynomial hash of its words' keys."""

    def over_words(self, values: NDArray[np.float32], /) -> NDArray[np.float32]:
        """From values by word and column, their means by row and column."""

    def parts(self, values: NDArray[np.float32], /) -> NDArray[np.float32]:
        """By row: its value, its two shorter n-grams' lower and higher, and its words' least and mean."""

    def edit(
        self,
        roles: NDArray[np.uint8],
        stems: NDArray[np.int32],
        trust: NDArray[np.float32],
        values: NDArray[np.float32],
        unseen: float,
        start: int,
        seconds: float,
        /,
    ) -> tuple[float, list[tuple[int, int, int]]]:
        """Search from candidate `start`; return the score, and runs of tokens as (candidate, begin, end)."""
