"""Two memories of 1- and 2-grams: how references treated them, and how the same document does."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from combiner.strategies.consensus.table import Floats, Keys, Table, ngram_keys

REMEMBERED_ORDERS = 2
DOCUMENT_FEATURES = 7
_PRIOR_COUNT = 6
_LEAST_WORTH_KEEPING = 0.02


def shrunk(residual_sum: NDArray[np.number], count: NDArray[np.number]) -> Floats:
    """A mean residual, pulled towards zero while there is little evidence."""
    return np.asarray(residual_sum / (count + _PRIOR_COUNT), np.float32)


class Habits:
    """How much more often references held an n-gram than the votes foretold: house style and terms."""

    def __init__(self, habits: Mapping[str, tuple[float, int]]) -> None:
        keys = [np.zeros(1, np.uint64)]  # so that every look-up lands somewhere
        values = [(0.0, 0)]
        for order in range(1, REMEMBERED_ORDERS + 1):
            own = {text: value for text, value in habits.items() if text.count(" ") == order - 1}
            keys.append(ngram_keys([word for text in own for word in text.split(" ")], order)[::order])
            values.extend(own.values())
        ranking = np.concatenate(keys).argsort()
        self._keys = np.concatenate(keys)[ranking]
        self._values = shrunk(*np.array(values).T)[ranking]

    def recall(self, table: Table) -> Floats:
        keys = table.keys[: table.bounds[REMEMBERED_ORDERS]]
        at = self._keys.searchsorted(keys, side="right") - 1
        values = np.zeros(len(table.keys), np.float32)
        values[: len(keys)] = self._values[at] * (self._keys[at] == keys)
        return values


def learn_habits(tables: Sequence[Table], residuals: Sequence[Floats]) -> dict[str, tuple[float, int]]:
    """The summed residual and the count of each n-gram that stands out."""
    keys, owners = _short_keys(tables)
    _, first, which, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    sums = np.bincount(which, _short(tables, residuals))
    rows = first - owners.searchsorted(owners[first])
    habits = {
        tables[owners[first[at]]].spell(rows[at]): (round(float(sums[at]), 2), int(counts[at]))
        for at in np.flatnonzero(abs(shrunk(sums, counts)) >= _LEAST_WORTH_KEEPING)
    }
    return dict(sorted(habits.items()))


def habits_of_others(
    tables: Sequence[Table], residuals: Sequence[Floats], groups: Sequence[int]
) -> list[Floats]:
    """What `Habits` would recall for each table, had its own group not been learned from."""
    keys, owners = _short_keys(tables)
    sums, counts = _elsewhere(keys, np.array(groups, np.uint64)[owners], _short(tables, residuals))
    return _by_table(tables, shrunk(sums, counts))


def document_features(tables: Sequence[Table], probabilities: Sequence[Floats]) -> list[Floats]:
    """By table and row: how the other segments of the document rate the n-gram, which keeps terms steady."""
    if len(tables) == 1:
        return [np.zeros((len(tables[0].keys), DOCUMENT_FEATURES), np.float32)]
    keys, owners = _short_keys(tables)
    own = _short(tables, probabilities)
    sums, counts = _elsewhere(keys, owners.astype(np.uint64), own)
    columns = (sums - counts * own) / (counts + 1), counts / (counts + 1), sums / (sums + 1)
    features = []
    for table, rise, seen, liked in zip(
        tables, *(_by_table(tables, values) for values in columns), strict=True
    ):
        block = np.column_stack([table.ngrams.parts(rise), seen, liked])
        # Centred, so that a segment without a document gets the same odds on the whole.
        for begin, end in zip(table.bounds, table.bounds[1:], strict=False):
            block[begin:end] -= block[begin:end].sum(axis=0) / max(1, end - begin)
        features.append(block)
    return features


def _short_keys(tables: Sequence[Table]) -> tuple[Keys, NDArray[np.intp]]:
    """The keys of all remembered rows, and the table of each."""
    sizes = [table.bounds[REMEMBERED_ORDERS] for table in tables]
    keys = np.concatenate([table.keys[:size] for table, size in zip(tables, sizes, strict=True)])
    return keys, np.repeat(np.arange(len(tables)), sizes)


def _short(tables: Sequence[Table], values: Sequence[Floats]) -> Floats:
    pairs = zip(tables, values, strict=True)
    return np.concatenate([own[: table.bounds[REMEMBERED_ORDERS]] for table, own in pairs])


def _by_table(tables: Sequence[Table], values: NDArray[np.floating]) -> list[Floats]:
    """The reverse of `_short`, with zero for the longer n-grams."""
    split, begin = [], 0
    for table in tables:
        size = table.bounds[REMEMBERED_ORDERS]
        split.append(np.zeros(len(table.keys), np.float32))
        split[-1][:size] = values[begin : begin + size]
        begin += size
    return split


def _elsewhere(keys: Keys, groups: Keys, values: Floats) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """For each row, the sum and the number of the values that other groups have for its key."""
    everywhere = np.unique(keys, return_inverse=True)[1]
    here = np.unique(everywhere.astype(np.uint64) << np.uint64(32) | groups, return_inverse=True)[1]
    sums = np.bincount(everywhere, values)[everywhere] - np.bincount(here, values)[here]
    return np.asarray(sums), (np.bincount(everywhere)[everywhere] - np.bincount(here)[here]).astype(float)
