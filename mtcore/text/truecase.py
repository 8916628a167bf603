"""Truecasing: undoing the capitals that come from a word's place, and putting them back."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

_SENTENCE_ENDS = frozenset(".!?…。！？")
_MAY_OPEN_A_SENTENCE = _SENTENCE_ENDS | frozenset(':"“„«¿¡')
_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")
_CAPITAL_AFTER_END = regex.compile(r"[.!?…。！？]\W*\s\W*[\p{Lu}\p{Lt}]|[。！？]\W*\w")
_CAPITALIZED = regex.compile(r"\p{Lu}[\p{Ll}\p{M}]+")
_LONGEST_ABBREVIATION = 3

Casing = dict[str, list[str]]
"""The spellings of each lower-cased word, commonest first."""


def learn_casing(sentences: Iterable[Sequence[str]], translations: Iterable[str] = ()) -> Casing:
    """A word that only ever opens sentences keeps its capital if the translations show it to be a name."""
    inner, initial = Counter[str](), Counter[str]()
    for words in sentences:
        if _all_capitals(words):
            initial.update(map(str.lower, words))
            continue
        starts = _possible_starts(words)
        inner.update(words)
        for at in starts:
            inner[words[at]] -= 1
            initial[words[at]] += 1
    casing: Casing = {}
    for word, _ in (+inner).most_common():
        casing.setdefault(word.lower(), []).append(word)
    names = set(_CAPITALIZED.findall(" ".join({chunk for text in translations for chunk in text.split()})))
    for word, _ in initial.most_common():
        placed = word.istitle() and word not in names
        casing.setdefault(word.lower(), [word.lower() if placed else word])
    return casing


def truecase(words: Sequence[str], casing: Casing) -> list[str]:
    """Give a word its commonest spelling where it opens a sentence, or is spelled in no known way."""
    starts = range(len(words)) if _all_capitals(words) else set(_possible_starts(words))
    cased = list(words)
    for at, word in enumerate(words):
        spellings = casing.get(word.lower())
        if spellings and (at in starts or word not in spellings):
            cased[at] = spellings[0]
    return cased


def restore_case(words: Sequence[str], source: str) -> list[str]:
    """Capitalise a translation as its source is: throughout, where sentences start, or not at all."""
    if _all_capitals(source.split()):
        return [word.upper() for word in words]
    first_letter = _FIRST_LETTER.search(source)
    opening = first_letter is None or not first_letter[0].islower()
    further = len(_CAPITAL_AFTER_END.findall(source)) if source else len(words)
    cased, previous = list(words), ""
    for at, word in enumerate(words):
        if word[:1].isalnum():
            # A spelling such as iPhone keeps its small letter.
            if opening and word.islower():
                cased[at] = word[0].title() + word[1:]
            opening, previous = False, word
        elif word in _SENTENCE_ENDS and further and not opening and not _is_abbreviation(previous, word):
            opening, further = True, further - 1
        elif word in (",", ";") and previous:
            further, opening = further + opening, False
    return cased


def _is_abbreviation(word: str, mark: str) -> bool:
    return mark == "." and len(word) <= _LONGEST_ABBREVIATION and word.isalpha() and not word.islower()


def _all_capitals(words: Sequence[str]) -> bool:
    """One word in capitals may be an acronym; a whole text of several is a heading."""
    return "".join(words).isupper() and sum(word.isupper() and len(word) > 1 for word in words) > 1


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
