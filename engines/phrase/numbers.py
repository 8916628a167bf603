"""Keeping numbers right. A rare number is easily misaligned, and a language model prefers common ones."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from mtcore.search.options import Options

_NUMBER = re.compile(r"\d(?:[.,: ]?\d)*")


def keeping_numbers(options: Options, words: Sequence[str]) -> Options:
    """Drop the options that lose or change a number of their source. Its separators may change."""
    has_digits = [bool(_NUMBER.search(word)) for word in words]
    if not any(has_digits):
        return options
    before = np.cumsum([0, *has_digits])[options.spans]
    sound = before[:, 0] == before[:, 1]
    for option in np.flatnonzero(~sound).tolist():
        start, end = options.spans[option]
        sound[option] = _numbers(words[start:end]) == _numbers(options.words_of(option))
    return options.where(sound)


def _numbers(words: Iterable[str]) -> list[tuple[int, ...]]:
    """Each number as its digits' values, so that those of any script compare."""
    found = _NUMBER.findall(" ".join(words))
    return sorted(tuple(unicodedata.decimal(sign) for sign in number if sign.isdecimal()) for number in found)
