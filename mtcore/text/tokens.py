"""Tokens that keep their offsets, so that any run of them can be cut from the text exactly.

A token is a word (with inner hyphens and apostrophes), a number (with its sign and separators), one
character of a script that is written without spaces, or any other grapheme, such as a joined emoji.
"""

from typing import NamedTuple

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\uff00-\uffef"
_LETTERS = rf"[\w--[{_UNSPACED}]]++"
_TOKEN = regex.compile(
    rf"(?:(?<![\w)\-])[-−](?=\d))?{_LETTERS}(?:(?:['’-]|(?<=\d)[.,:](?=\d)){_LETTERS})*+|(?=\S)\X", regex.V1
)


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenize(text: str) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(text)]


def words(text: str) -> list[str]:
    """The tokens' texts alone, which is several times faster."""
    return _TOKEN.findall(text)
