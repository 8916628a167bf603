"""The languages on offer as LibreTranslate lists them, and which of them a text is in."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex

from engines.spellings import LIBRETRANSLATE_MEANINGS, language_name, without_region
from mtcore.errors import InputError
from mtcore.text.languages import base_language, normalize, same_language
from plait.messages import ModelInfo

SAMPLE = 2000
"""Characters enough to tell a language by."""
CERTAIN = 0.99

_MARKUP = regex.compile(r"<[^<>]*+>|https?://\S++")


class Detection(NamedTuple):
    language: str
    confidence: float
    """From 0 to 100."""


def read_code(code: str) -> str:
    return normalize(LIBRETRANSLATE_MEANINGS.get(code.lower(), code))


@lru_cache(maxsize=1)
def listing(models: tuple[ModelInfo, ...]) -> list[dict[str, Any]]:
    """A model that cannot tell its pairs is listed with every common language."""
    targets: dict[str, set[str]] = {}
    for source, target in {pair for model in models for pair in model.pairs}:
        for code in _aliases(source):
            targets.setdefault(code, set()).update(_aliases(target))
        for code in _aliases(target):
            targets.setdefault(code, set())
    if not all(model.pairs for model in models):
        for code in _common_languages():
            targets.setdefault(code, set()).update(_common_languages())
    return [
        {"code": code, "name": language_name(code), "targets": sorted(targets[code] - {code})}
        for code in sorted(targets)
    ]


def sources_for(target: str, models: Iterable[ModelInfo]) -> list[str]:
    """The languages that can be translated into `target`; none if any might be."""
    sources: set[str] = set()
    for model in models:
        if not model.pairs:
            return []
        sources.update(pair.source for pair in model.pairs if same_language(pair.target, target))
    return sorted(sources)


def detect(texts: Sequence[str], expected: Sequence[str] = ()) -> Detection:
    """The language of the texts together. A short text says little, so an expected language is preferred."""
    sample = _MARKUP.sub(" ", " ".join(texts)[: 10 * SAMPLE])[:SAMPLE]
    ranking: list[tuple[str, float]] = _identifier().rank(sample)
    by_base = {base_language(code): code for code in reversed(expected)}
    fitting = [(code, chance) for code, chance in ranking if base_language(code) in by_base]
    if fitting and (ranking[0][1] < CERTAIN or ranking[0] == fitting[0]):
        code, chance = fitting[0]
        return Detection(by_base[base_language(code)], round(100 * chance, 1))
    if ranking[0][0] == "zxx":  # numbers and code, which are in no language
        raise InputError("the text's language cannot be told: give the source")
    return Detection(ranking[0][0], round(100 * ranking[0][1], 1))


def _aliases(code: str) -> set[str]:
    """Clients look a language up by their own spelling: with or without a region, `zh` or `zh-Hans`."""
    return {code, without_region(code)} | ({"zh", "zh-Hans"} if same_language(code, "zh") else set())


@cache
def _common_languages() -> frozenset[str]:
    from babel.localedata import locale_identifiers

    return frozenset(
        [*(code for code in locale_identifiers() if len(code) == 2), "zh-Hans", "zh-Hant", "pt-BR"]
    )


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
