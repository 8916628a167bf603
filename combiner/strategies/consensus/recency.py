"""What the latest corrections say: which n-grams they wanted, and which engines are in form."""

from dataclasses import dataclass

import numpy as np

from combiner.strategies.consensus.table import Floats, Keys, Table
from mtcore.native.consensus import ngram_keys

RECENCY_FEATURES = 19

_SHORT, _LONG = 0.5 ** (1 / 12), 0.5 ** (1 / 200)
"""What is left of a memory after one more correction: about a document's worth, and about a project's."""
_DECAY = np.array([_SHORT, _LONG, _SHORT, _LONG, _SHORT], np.float32)
_FORGOTTEN = 0.1
_PRIOR_COUNTS = np.array([1, 3], np.float32)
_PRIOR_ROWS = np.array([[300], [1000]], np.float32)


@dataclass(frozen=True)
class Recency:
    """Decaying sums of residuals: how much more the corrections held than the model foretold."""

    keys: Keys
    """Sorted. The first is 0, so that every look-up lands somewhere."""
    sums: Floats
    """By key: its residuals and its count, each short and long, and its short count in the corrections."""
    form: Floats
    """Short and long, by engine: the residuals of its n-grams against the others'; last, the rows seen."""

    @classmethod
    def blank(cls, engines: int) -> "Recency":
        return cls(
            np.zeros(1, np.uint64), np.zeros((1, 5), np.float32), np.zeros((2, engines + 1), np.float32)
        )

    def features(self, table: Table, votes: Floats, logit: Floats) -> Floats:
        """By row. The model's logit comes first."""
        own = table.keys()
        at = self.keys.searchsorted(own, side="right") - 1
        sums = self.sums[at] * (self.keys[at] == own)[:, None]
        short, long = np.ascontiguousarray((sums[:, :2] / (sums[:, 2:4] + _PRIOR_COUNTS)).T)
        wanted = np.maximum(sums[:, 4] - sums[:, 2], 0)  # written by the user when no engine offered it
        form = votes @ (self.form[:, :-1] / (self.form[:, -1:] + _PRIOR_ROWS)).T * np.float32(30)
        parts = table.parts
        columns = [logit, parts(short), parts(long), parts(wanted / (wanted + 1)), form, short * logit]
        return np.column_stack(columns)

    def after(self, table: Table, votes: Floats, residuals: Floats, correction: str) -> "Recency":
        own, written = table.keys(), ngram_keys(table.pack(correction))
        news = np.zeros((len(own) + len(written), 5), np.float32)
        news[: len(own), :2], news[: len(own), 2:4] = residuals[:, None], 1
        news[len(own) :, 4] = 1
        keys, which = np.unique(np.concatenate([own, written]), return_inverse=True)

        sums = self.sums * _DECAY
        at = self.keys.searchsorted(keys)
        fresh = self.keys[np.minimum(at, len(self.keys) - 1)] != keys
        merged, sums = np.insert(self.keys, at[fresh], keys[fresh]), np.insert(sums, at[fresh], 0, axis=0)
        np.add.at(sums, merged.searchsorted(keys)[which], news)
        kept = (np.abs(sums[:, 1]) + sums[:, 4] > _FORGOTTEN) | (sums[:, 3] > 1) | (merged == 0)

        lead = residuals @ (votes - votes.mean(axis=1, keepdims=True))
        form = self.form * _DECAY[:2, None] + np.append(lead, len(residuals)).astype(np.float32)
        return Recency(merged[kept], sums[kept], form)
