"""The swaps that a tree suggests around a pivot word, and the patterns that each one matches.

A pivot marks a modifier, which may change places with the head that follows it: `N1 的 N2` becomes
`N2 of N1`, and `在 N V` becomes `V at N`. The parse may be wrong about where either ends, so each is
tried with the subtrees of several ancestors.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from engines.treelet.parsed import Labelled
from mtcore.syntax.tree import ROOT

WIDEST_SIDE = 14
ANCESTORS = 4
_EDGE = Labelled("<edge>", "", "EDGE", "", ROOT)


class Swap(NamedTuple):
    """The modifier runs from `start` to `middle`, and the head from there to `end`."""

    pivot: int
    start: int
    middle: int
    end: int


class Clause:
    """A sentence's tree, read around its pivots. No swap crosses a mark that ends a clause."""

    def __init__(self, words: Sequence[Labelled]) -> None:
        self._words = words
        self._first, self._last = list(range(len(words))), list(range(len(words)))
        for at in range(len(words)):
            for above in islice(self._ancestors(at), WIDEST_SIDE):
                self._first[above], self._last[above] = (
                    min(self._first[above], at),
                    max(self._last[above], at),
                )

    def swaps(self, pivot: int, closes: bool) -> list[Swap]:
        """`closes`: the pivot is the last word of its modifier, as 的 is, and not the first."""
        if closes:
            modifiers = [(start, pivot + 1) for start in self._starts(pivot)]
        else:
            modifiers = [(pivot, middle) for middle in self._ends(pivot + 1)]
        return [Swap(pivot, start, middle, end) for start, middle in modifiers for end in self._ends(middle)]

    def patterns(self, swap: Swap) -> list[str]:
        """Treelets of depth two around the pivot, each word as its form or its part of speech."""
        pivot, start, middle, end = swap
        inner = (start, pivot) if pivot > start else (pivot + 1, middle)
        modifier, head = self._top(*inner), self._top(middle, end)
        first, last, second_last = self._at(inner[0]), self._at(inner[1] - 1), self._at(inner[1] - 2)
        before, opening, closing, after = map(self._at, (start - 1, middle, end - 1, end))
        sizes = (inner[1] - inner[0]).bit_length(), (end - middle).bit_length()
        whole = self._is_whole(start, middle), self._is_whole(start, end), middle <= modifier.head < end
        parts = (
            "",
            f"modifier={modifier.tag} head={head.tag}",
            f"modifier={modifier.relation} head={head.relation}",
            f"modifier={modifier.word}",
            f"head={head.word}",
            f"first={first.word}",
            f"last={last.word}",
            f"last={second_last.tag},{last.tag} opening={opening.tag}",
            f"opening={opening.word}",
            f"closing={closing.word}",
            f"before={before.word}",
            f"before={before.tag} first={first.tag}",
            f"after={after.word}",
            f"closing={closing.tag} after={after.tag}",
            f"sizes={sizes}",
            f"whole={whole}",
            f"modifier={modifier.tag} size={sizes[0]} verbs={self._verbs(*inner)}",
            f"head={head.tag} size={sizes[1]} verbs={self._verbs(middle, end)}",
        )
        return [f"{self._words[pivot].word} {part}".strip() for part in parts]

    def _starts(self, end: int) -> list[int]:
        """Where a phrase that ends at `end` may start."""
        limit = end
        while limit > max(0, end - WIDEST_SIDE) and not self._ends_clause(limit - 1):
            limit -= 1
        heads = takewhile(lambda at: at < end, self._ancestors(end - 1)) if limit < end else ()
        return sorted(
            {max(start, limit) for at in islice(heads, ANCESTORS) for start in (at, self._first[at])}
        )

    def _ends(self, start: int) -> list[int]:
        """Where a phrase that starts at `start` may end."""
        limit = start
        while limit < min(len(self._words), start + WIDEST_SIDE) and not self._ends_clause(limit):
            limit += 1
        heads = takewhile(lambda at: at >= start, self._ancestors(start)) if limit > start else ()
        return sorted(
            {min(last + 1, limit) for at in islice(heads, ANCESTORS) for last in (at, self._last[at])}
        )

    def _ancestors(self, at: int) -> Iterator[int]:
        """From the word itself upwards."""
        while at != ROOT:
            yield at
            at = self._words[at].head

    def _ends_clause(self, at: int) -> bool:
        return self._words[at].word in _CLAUSE_MARKS

    def _at(self, at: int) -> Labelled:
        return self._words[at] if 0 <= at < len(self._words) else _EDGE

    def _top(self, start: int, end: int) -> Labelled:
        return next(word for word in reversed(self._words[start:end]) if not start <= word.head < end)

    def _is_whole(self, start: int, end: int) -> bool:
        return sum(not start <= word.head < end for word in self._words[start:end]) == 1

    def _verbs(self, start: int, end: int) -> int:
        return min(sum(word.tag == "VERB" for word in self._words[start:end]), 2)


_CLAUSE_MARKS = frozenset(',.;:!?，。；：！？“”"')
