"""The swaps that a tree suggests around a pivot word, and the patterns that each one matches.

A pivot marks a modifier, which may change places with the head that follows it: `N1 的 N2` becomes
`N2 of N1`, and `在 N V` becomes `V at N`. The parse may be wrong about where either ends, so each is
tried with the subtrees of several ancestors.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import regex

from engines.treelet.parsed import Labelled
from mtcore.syntax.tree import ROOT
from mtcore.text.subwords import UNSPACED_LETTER

WIDEST_SIDE = 14
ANCESTORS = 4
_UNSPACED = regex.compile(UNSPACED_LETTER, regex.V1)
_EDGE = Labelled("<edge>", "", "EDGE", "", ROOT)


class Swap(NamedTuple):
    """The modifier runs from `start` to `middle`, and the head from there to `end`."""

    start: int
    middle: int
    end: int
    pivot: int | None
    """Its position, unless it is part of a longer unit."""


def holds(word: str, pivot: str) -> bool:
    """In a script without spaces, a pivot is most often the edge of a subword unit."""
    return word == pivot or (
        pivot in (word[: len(pivot)], word[-len(pivot) :]) and bool(_UNSPACED.match(word))
    )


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

    def swaps(self, at: int, pivot: str, closes: bool) -> list[Swap]:
        """Around a word that holds a pivot. `closes`: it ends its modifier, as 的 does."""
        word = self._words[at].word
        if not closes:
            middles = self._ends(at + 1) if word == pivot else sorted({*self._ends(at), *self._ends(at + 1)})
            modifiers = [(at, middle) for middle in middles if word.startswith(pivot)]
        elif word.endswith(pivot):
            modifiers = [(start, at + 1) for start in self._starts(at if word == pivot else at + 1)]
        else:
            modifiers = [(start, at) for start in self._starts(at)]
        alone = at if word == pivot else None
        return [Swap(start, middle, end, alone) for start, middle in modifiers for end in self._ends(middle)]

    def patterns(self, swap: Swap, pivot: str) -> list[str]:
        """Treelets of depth two around the pivot, each word as its form or its part of speech."""
        start, middle, end, alone = swap
        inner = start + (alone == start), middle - (alone == middle - 1)
        modifier, head = self._top(*inner), self._top(middle, end)
        first, last, second_last = self._at(inner[0]), self._at(inner[1] - 1), self._at(inner[1] - 2)
        before, opening, closing, after = map(self._at, (start - 1, middle, end - 1, end))
        sizes = (inner[1] - inner[0]).bit_length(), (end - middle).bit_length()
        whole = self._is_whole(start, middle), self._is_whole(start, end), middle <= modifier.head < end
        parts = (
            f"alone={alone is not None}",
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
        return [f"{pivot} {part}" for part in parts]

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
