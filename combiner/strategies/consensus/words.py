"""What `consensus` knows about a word from its spelling alone."""

from functools import lru_cache
from math import log
from typing import NamedTuple

import regex

from combiner.strategies.consensus.quotes import fold_quotes
from mtcore.text.tokens import words

EDGE = ""
"""The word before and after every text."""

_STEM_LETTERS = 5
_IDEOGRAPH = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_MARKS = frozenset("\"'()（）[]【】《》")
# Chinese and Japanese clauses agree in nothing, so their commas part them as well as a full stop does.
_STOPS = frozenset(".!?。！？，；।؟")
_NEGATIONS = {
    "cs": "ne není nejsou nikdy nic nikdo žádný žádná žádné ani bez",
    "de": "nicht kein keine keinen keinem keiner keines nie niemals nichts niemand ohne weder",
    "en": "not no never none nothing nobody neither nor without cannot",
    "es": "no nunca jamás nada nadie ningún ninguna ninguno ni tampoco sin",
    "fr": "ne pas non jamais rien aucun aucune ni sans",
    "it": "non mai niente nulla nessun nessuno nessuna né senza",
    "nl": "niet geen nooit niets niemand noch zonder",
    "pl": "nie nigdy nic nikt żaden żadna żadne ani bez",
    "pt": "não nunca jamais nada ninguém nenhum nenhuma nem sem",
    "ru": "не нет ни никогда ничего никто без",
    "uk": "не ні немає ніколи нічого ніхто без",
    "zh": "不 没 沒 未 无 無 非 别 別 勿",
}
_NEGATING = {(language, word) for language, own in _NEGATIONS.items() for word in own.split()}

# What a word is to the guards on editing: the flags of `Role` in native/consensus/survey.h.
WORD, CONTENT, GUARDED, MARK, STOP, ABBREVIABLE, CONTINUING = 1, 2, 4, 8, 16, 32, 64


class Word(NamedTuple):
    stem: str
    role: int
    shape: tuple[float, ...]
    """`SHAPES` features for the model."""


SHAPES = 7


def folded_words(text: str) -> list[str]:
    """Tokens, with every style of quote made one, so that style splits no vote."""
    return words(fold_quotes(text))


@lru_cache(maxsize=1 << 16)
def describe(word: str, language: str) -> Word:
    lower = word.lower()
    is_word = word.isalpha() or any(map(str.isalnum, word))
    is_number = not word.isalpha() and any(map(str.isdigit, word))
    negates = (language, lower) in _NEGATING or lower.endswith("n't")
    role = (
        WORD * is_word
        + CONTENT * (is_word and (len(word) > 3 or is_number or negates or bool(_IDEOGRAPH.match(word))))
        + GUARDED * (is_number or negates)
        + MARK * (word in _MARKS)
        + STOP * (word in _STOPS)
        + CONTINUING * word[:1].islower()
        + ABBREVIABLE
        * (is_number or (word.istitle() and len(word) <= 3) or (len(word) == 1 and word.islower()))
    )
    shape = (
        word == EDGE,
        not is_word,
        word[:1].isupper(),
        is_number,
        word == '"',
        word == ",",
        log(1 + len(word)),
    )
    return Word(lower[:_STEM_LETTERS], role, shape)
