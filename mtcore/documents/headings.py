"""Which columns of a table hold the source and the target, by their headings."""

import re
from collections.abc import Sequence
from contextlib import suppress

from babel import Locale, UnknownLocaleError

from mtcore.documents.language_marks import best_language
from mtcore.text.languages import LanguagePair, base_language

TITLE_ROWS = 10
"""Headings are looked for in so many rows, since a title may come first."""

_SOURCE = ("source", "source term", "source text", "term", "src")
_TARGET = ("target", "target term", "target text", "translation", "tgt")
_REGION = re.compile(r" ?\([^()]*\)$")


def find_columns(headings: Sequence[str], pair: LanguagePair) -> tuple[int, int] | None:
    """A heading is a language's code or its name, or a word such as `source`."""
    labels = [_REGION.sub("", heading).casefold() for heading in headings]

    def column(language: str, roles: Sequence[str]) -> int | None:
        if (coded := best_language(headings, language)) is not None:
            return coded
        names = (*_names(language, pair), *roles)
        return next((labels.index(name) for name in names if name in labels), None)

    source, target = column(pair.source, _SOURCE), column(pair.target, _TARGET)
    return None if source is None or target is None or source == target else (source, target)


def _names(language: str, pair: LanguagePair) -> list[str]:
    """In English, and in both languages of the pair."""
    names = []
    for reader in "en", *pair:
        with suppress(UnknownLocaleError):
            names.append(Locale(base_language(reader)).languages.get(base_language(language), ""))
    return [name.casefold() for name in names if name]
