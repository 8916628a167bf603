"""A chart: positions, the options that translate runs of them, and how far the order may change.

Phrase-based and memory-based translation, post-editing, table merging, phrase-level combination and
confusion networks differ only in how they fill one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtcore.native.search import MAX_DISTORTION

REORDERING = tuple(
    f"reordering_{side}_{orientation}"
    for side in ("previous", "next")
    for orientation in ("monotone", "swap", "discontinuous")
)
"""The lexicalised reordering features, in the order of Moses' msd-bidirectional-fe."""

_USUAL_REORDERING = tuple(np.log([0.7, 0.1, 0.2] * 2))
"""For options that bring no reordering scores: zeros would let them move for free."""


@dataclass(frozen=True, slots=True)
class Options:
    """Many options as arrays. Option `i` covers `spans[i]` with `words[offsets[i] : offsets[i + 1]]`."""

    spans: NDArray[np.integer]
    """A start and an end for each option."""
    offsets: NDArray[np.integer]
    words: NDArray[np.integer]
    """Indices into `vocabulary`, which may be large: only the words in use are read."""
    vocabulary: Sequence[str]
    names: Sequence[str]
    features: NDArray[np.floating]
    """A row an option, and a column for each of `names`."""
    tags: Sequence[Any] | None = None
    """What a derivation reports of each option that it uses."""
    reordering: NDArray[np.floating] | None = None
    """A row an option, of the log probabilities in `REORDERING`."""


class _Option(NamedTuple):
    start: int
    end: int
    words: Sequence[str]
    features: Mapping[str, float]
    tag: Any
    reordering: Sequence[float]


class Chart:
    """The options for one segment. A feature that an option leaves out is zero."""

    def __init__(self, length: int, distortion_limit: int = 0) -> None:
        """No jump may pass `distortion_limit`, nor leave the first open position further behind."""
        self.length = length
        self.distortion_limit = min(distortion_limit, length, MAX_DISTORTION)
        self._blocks: list[Options] = []
        self._added: list[_Option] = []
        self._fixed: list[_Option] = []

    def add(
        self,
        start: int,
        end: int,
        words: Sequence[str],
        features: Mapping[str, float] | None = None,
        tag: Any = None,
        reordering: Sequence[float] | None = None,
    ) -> None:
        """Offer `words`, which may be none, for the positions from `start` up to `end`."""
        scores = _USUAL_REORDERING if reordering is None else reordering
        self._added.append(_Option(start, end, words, features or {}, tag, scores))

    def add_arrays(self, options: Options) -> None:
        self._blocks.append(options)

    def fix(
        self,
        start: int,
        end: int,
        words: Sequence[str],
        features: Mapping[str, float] | None = None,
        tag: Any = None,
    ) -> None:
        """Require `words` for these positions: options that touch them are dropped, whenever added."""
        self._fixed.append(_Option(start, end, words, features or {}, tag, _USUAL_REORDERING))

    def options(self, names: Sequence[str]) -> Options:
        """Every option in force, with a column for each of `names`, and each word listed once."""
        singles = [*self._added, *self._fixed]
        blocks = [*self._blocks, _as_arrays(singles)] if singles or not self._blocks else self._blocks
        options = _joined(blocks, names)
        if not self._fixed:
            return options
        is_fixed = np.zeros(self.length + 1, np.int32)
        for option in self._fixed:
            is_fixed[option.start + 1 : option.end + 1] = 1
        fixed_before = np.cumsum(is_fixed)[options.spans]
        in_force = fixed_before[:, 0] == fixed_before[:, 1]
        in_force[-len(self._fixed) :] = True
        return select(options, in_force)


def select(options: Options, wanted: NDArray[np.bool_]) -> Options:
    """The options for which `wanted` is true."""
    sizes, tags = np.diff(options.offsets), options.tags
    return Options(
        options.spans[wanted],
        np.concatenate(([0], np.cumsum(sizes[wanted]))),
        options.words[np.repeat(wanted, sizes)],
        options.vocabulary,
        options.names,
        options.features[wanted],
        None if tags is None else [tags[at] for at in np.flatnonzero(wanted).tolist()],
        None if options.reordering is None else options.reordering[wanted],
    )


def _as_arrays(options: Sequence[_Option]) -> Options:
    names = list({name: None for option in options for name in option.features})
    vocabulary = [word for option in options for word in option.words]
    features = [[option.features.get(name, 0.0) for name in names] for option in options]
    return Options(
        np.array([option[:2] for option in options], np.int32).reshape(-1, 2),
        np.cumsum([0, *(len(option.words) for option in options)]),
        np.arange(len(vocabulary)),
        vocabulary,
        names,
        np.array(features, np.float32).reshape(len(options), len(names)),
        [option.tag for option in options],
        np.array([option.reordering for option in options], np.float32).reshape(-1, len(REORDERING)),
    )


def _joined(blocks: Sequence[Options], names: Sequence[str]) -> Options:
    count = sum(len(block.spans) for block in blocks)
    columns = {name: column for column, name in enumerate(names)}
    features = np.zeros((count, len(names)), np.float32)
    reordering = np.empty((count, len(REORDERING)), np.float32)
    offsets = np.zeros(count + 1, np.int32)
    numbers: dict[str, int] = {}
    words = []
    tags: list[Any] = []
    for block in blocks:
        if unknown := [name for name in block.names if name not in columns]:
            raise ValueError(f"the decoder does not know the feature {unknown[0]!r}")
        first, last = len(tags), len(tags) + len(block.spans)
        features[first:last, [columns[name] for name in block.names]] = block.features
        reordering[first:last] = _USUAL_REORDERING if block.reordering is None else block.reordering
        offsets[first : last + 1] = offsets[first] + block.offsets
        used, places = np.unique(block.words, return_inverse=True)
        renumbered = [numbers.setdefault(block.vocabulary[word], len(numbers)) for word in used.tolist()]
        words.append(np.array(renumbered, np.int32)[places])
        tags.extend([None] * len(block.spans) if block.tags is None else block.tags)
    spans = np.concatenate([block.spans for block in blocks], dtype=np.int32)
    return Options(spans, offsets, np.concatenate(words), list(numbers), names, features, tags, reordering)
