"""One pool as arrays: a row for each 1- to 4-gram occurrence that some candidate has."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from combiner.strategies.consensus.words import CONTENT, EDGE, GUARDED, WORD, describe, folded_words
from mtcore.native.consensus import Ngrams
from mtcore.text.languages import base_language
from mtcore.types import Pool, Segment

Floats = NDArray[np.float32]
Keys = NDArray[np.uint64]

ORDERS = 4
_LONGEST_PASSAGE = 200
_MULTIPLIER = 0x9E3779B97F4A7C15


class Table:
    """A word that a candidate has twice has two rows, so a repeat is voted on by itself."""

    def __init__(self, pool: Pool) -> None:
        self.segment = pool.segment
        self.engines = tuple(pool.lists)
        self.texts = [own[0].text for own in pool.lists.values()]
        tokens = {text: [EDGE, *folded_words(text), EDGE] for text in dict.fromkeys(self.texts)}
        self.words = list(dict.fromkeys(chain.from_iterable(tokens.values())))
        number = {word: at for at, word in enumerate(self.words)}.__getitem__
        numbered = {text: list(map(number, own)) for text, own in tokens.items()}
        self.ngrams = Ngrams([numbered[text] for text in self.texts], len(self.words))
        self.lengths = np.array([len(tokens[text]) - 2 for text in self.texts])

        self.holds = self.ngrams.holds()
        """By row and candidate."""
        order, self._last_word, self._prefix, _ = self.ngrams.layout().T
        self.order = order - 1
        """By row, from 0."""
        self.bounds: list[int] = self.order.searchsorted(range(ORDERS + 1)).tolist()
        """The rows of order n are those from `bounds[n]` to `bounds[n + 1]`."""
        self.keys = self.ngrams.keys(_hashes(self.words), _MULTIPLIER)
        """By row: names its n-gram in any table of this process."""
        self._describe_words()

    def _describe_words(self) -> None:
        language = base_language(self.segment.pair.target)
        stems, roles, shapes = zip(*[describe(word, language) for word in self.words], strict=True)
        source = set(folded_words(self.segment.text.lower()))
        copied = np.array([word.lower() in source for word in self.words])
        number = {stem: at for at, stem in enumerate(stems)}
        self.stems = np.array([number[stem] for stem in stems], np.int32)
        own_roles = np.array(roles, np.uint8)
        self.vital = (own_roles & GUARDED > 0)[self._last_word[: self.bounds[1]]]
        """By 1-gram row: a number or a negation."""
        self.roles = own_roles | (copied & (own_roles & CONTENT > 0)) * np.uint8(GUARDED)
        copied &= own_roles & WORD > 0
        self.shapes = self.ngrams.over_words(np.column_stack([np.array(shapes, np.float32), copied]))
        """By row: the mean of its words' shapes, and the share of them that the source has."""

    def matches(self, reference: str) -> NDArray[np.bool_]:
        """By row: whether the reference has that occurrence."""
        left = Counter(reference_keys(reference).tolist())
        found = []
        for key in self.keys.tolist():
            found.append(left[key] > 0)
            left[key] -= 1
        return np.array(found)

    def spell(self, row: int) -> str:
        """A row's words, parted by spaces."""
        word: str = self.words[self._last_word[row]]
        return f"{self.spell(self._prefix[row])} {word}" if self.order[row] else word


def passages(segments: Sequence[Segment]) -> Iterator[slice]:
    """The runs of segments that are read together: documents, cut short enough to hold in memory."""
    begin = 0
    for end, segment in enumerate(segments, 1):
        continues = end < len(segments) and segment.document and segments[end].document == segment.document
        if not continues or end - begin == _LONGEST_PASSAGE:
            yield slice(begin, end)
            begin = end


def reference_keys(reference: str) -> Keys:
    """The key of each 1- to 4-gram occurrence."""
    words = [EDGE, *folded_words(reference), EDGE]
    return np.concatenate([ngram_keys(words, order) for order in range(1, ORDERS + 1)])


def ngram_keys(words: list[str], order: int) -> Keys:
    """The key of the n-gram at each position, as `Table.keys` has them."""
    hashes = _hashes(words)
    keys = hashes
    for extra in range(1, order):
        keys = keys[:-1] * np.uint64(_MULTIPLIER) + hashes[extra:]
    return keys


def _hashes(words: Iterable[str]) -> Keys:
    # The empty word hashes to 0, which would give a word and the same word at an edge one key.
    return np.fromiter(map(hash, words), np.int64).view(np.uint64) + np.uint64(1)
