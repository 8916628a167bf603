"""Truecasing: undoing the capitals that come from a word's place, and putting them back."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import regex

from mtcore.text.languages import base_language

_SENTENCE_ENDS = frozenset(".!?…。！？")
_OPENING_QUOTES = frozenset('"“„«')
_MAY_OPEN_A_SENTENCE = _SENTENCE_ENDS | _OPENING_QUOTES | frozenset(":¿¡")
_CAPITAL_IN_SPEECH = regex.compile(r'[,:：]\s?["“„«「]\s?[¿¡]?[\p{Lu}\p{Lo}]')
_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")
_CAPITAL_AFTER_END = regex.compile(r"[.!?…؟।][^\w\s]{0,4}\s\W{0,4}[\p{Lu}\p{Lt}\p{Lo}]|[。！？]\W{0,4}\w")
_CASELESS_LETTER = regex.compile(r"\p{Lo}")
_CAPITALIZED = regex.compile(r"\p{Lu}[\p{Ll}\p{M}]+")
_LONGEST_ABBREVIATION = 3
_DOTTED_I_LANGUAGES = ("tr", "az")
_DOTTED_LOWER = str.maketrans("İI", "iı")

Casing = dict[str, list[str]]
"""The spellings of each lower-cased word, commonest first."""


def lowering(language: str) -> Callable[[str], str]:
    if base_language(language) in _DOTTED_I_LANGUAGES:
        return lambda word: word.translate(_DOTTED_LOWER).lower()
    return str.lower


def learn_casing(sentences: Iterable[Sequence[str]], language: str, translations: Iterable[str]) -> Casing:
    """A word that only ever opens sentences keeps its capital if the translations show it to be a name."""
    lower, seen, initial = lowering(language), Counter[str](), Counter[str]()
    for words in sentences:
        if _all_capitals(words):
            initial.update(map(lower, words))
            continue
        seen.update(words)
        for at in _possible_starts(words):
            seen[words[at]] -= 1
            initial[words[at]] += 1
    casing: Casing = {}
    for word, _ in (+seen).most_common():
        casing.setdefault(lower(word), []).append(word)
    names = set(_CAPITALIZED.findall(" ".join({chunk for text in translations for chunk in text.split()})))
    for word, _ in initial.most_common():
        placed = word.istitle() and word not in names
        casing.setdefault(lower(word), [lower(word) if placed else word])
    return casing


def truecase(words: Sequence[str], language: str, casing: Casing) -> list[str]:
    """Give a word its commonest spelling where it opens a sentence, or is spelled in no known way."""
    starts = range(len(words)) if _all_capitals(words) else set(_possible_starts(words))
    cased = list(words)
    for at, spellings in enumerate(map(casing.get, map(lowering(language), words))):
        if spellings and (at in starts or words[at] not in spellings):
            cased[at] = spellings[0]
    return cased


def restore_case(words: Sequence[str], language: str, source: str) -> list[str]:
    """Capitalise a translation as its source is: throughout, where sentences start, or not at all."""
    capital_i = "İ" if base_language(language) in _DOTTED_I_LANGUAGES else "I"
    if _all_capitals(source.split()):
        return [word.replace("i", capital_i).upper() for word in words]
    first_letter = _FIRST_LETTER.search(source)
    opening = first_letter is None or not first_letter[0].islower()
    further = len(_CAPITAL_AFTER_END.findall(source)) if source else len(words)
    speeches = len(_CAPITAL_IN_SPEECH.findall(source))
    cased, previous = list(words), ""
    for at, word in enumerate(words):
        if word.isalnum() or _FIRST_LETTER.search(word):
            if opening and word.islower():  # a spelling such as iPhone keeps its small letter
                cased[at] = word[0].replace("i", capital_i).title() + word[1:]
            opening, previous = False, word
        elif word in _SENTENCE_ENDS and further and not opening and not _is_abbreviation(previous, word):
            opening, further = True, further - 1
        elif word in (",", ";") and previous:
            further, opening = further + opening, False
        elif word in _OPENING_QUOTES and speeches and at and words[at - 1] in (",", ":"):
            opening, speeches = True, speeches - 1
    return cased


def _is_abbreviation(word: str, mark: str) -> bool:
    return mark == "." and len(word) <= _LONGEST_ABBREVIATION and word.isalpha() and not word.islower()


def _all_capitals(words: Sequence[str]) -> bool:
    """One word in capitals may be an acronym; a whole text of several is a heading."""
    text = "".join(words)
    if not text.isupper() or _CASELESS_LETTER.search(text):
        return False
    return sum(word.isupper() and len(word) > 1 for word in words) > 1


def _possible_starts(words: Sequence[str]) -> list[int]:
    if words and words[0][:1].isalnum() and _MAY_OPEN_A_SENTENCE.isdisjoint(words[:-1]):
        return [0]
    starts, opening = [], True
    for at, word in enumerate(words):
        if word in _MAY_OPEN_A_SENTENCE:
            opening = True
        elif opening and word[:1].isalnum():
            starts.append(at)
            opening = False
    return starts
