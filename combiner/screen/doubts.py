"""Signs that a candidate is worse than its rivals. These reject it only while a better one is left."""

import re
import unicodedata
from functools import cached_property

import regex
from rapidfuzz.distance import Indel

from combiner.screen.context import Context, size

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\p{Pi}\"'\s]*$")
_COMMON_WORD = regex.compile(r"(?<!\S)\p{Ll}{2,}(?=[\s,.!?]|$)|\p{Lo}{3}")
_NUMBER = re.compile(r"\d+(?:[.,'’٫٬]\d+|[ \u00a0\u202f]\d{3}(?!\d))*")
_NEGATIVE = re.compile(r"(?:^|(?<=[\s(=]))(?<!\d\s)[-−](\d+)")
_TIME_OR_DATE = re.compile(
    r"(?<!\d)\d\d?(?:(?::\d\d)+|(?:[.h]\d\d)?\s?(?:[ap]\.?m\b|Uhr|h\b)|\.\d\d?\.|/\d\d?/)", re.IGNORECASE
)
_SCALE_WORD = re.compile(
    r"thousand|tausend|tisíc|tysi|duizend|\bm[ií]l|\dk\b|тыс|млн|[千万萬亿億만]", re.IGNORECASE
)
_NOT_DIGITS = re.compile(r"\D+")
_DIGIT = re.compile(r"\d")
_SHINGLE = 4


class Rivals(Context):
    """The candidates without a fault, against which the rest are weighed."""

    def doubt(self, text: str) -> str | None:
        if ("\ufffd" in text or "<unk>" in text) and not ("\ufffd" in self.source or "<unk>" in self.source):
            return "unknown characters"
        if self._is_copy(text):
            return "untranslated"
        if self._is_truncated(text):
            return "truncated"
        if self._is_padded(text):
            return "much longer than the rest"
        if self._numbers and self._loses_number(text):
            return "lost a number"
        if self._is_unrelated(text):
            return "unlike the rest"
        return None

    def _is_copy(self, text: str) -> bool:
        """Names, codes and numbers are rightly copied, so the source must hold common words."""
        if not self.source or not Indel.normalized_similarity(text, self.source, score_cutoff=0.92):
            return False
        translations = sum(Indel.normalized_similarity(other, self.source) < 0.7 for other in self.firsts)
        common_words = len(_COMMON_WORD.findall(self.source))
        if common_words >= 4:
            return 3 * translations >= len(self.firsts)
        return common_words >= 1 and 2 * translations >= len(self.firsts)

    def _is_truncated(self, text: str) -> bool:
        usual = len(self.middling)
        if len(text) > 0.7 * usual or not (self.source or len(self.firsts) > 2):
            return False
        own = size(text)
        if self.source and own > 0.75 * size(self.source):
            return False
        if len(text) < 0.45 * usual and own * (usual / len(text) - 1) > 20:
            return True
        ended = sum(_SENTENCE_END.search(other[-8:]) is not None for other in self.firsts)
        return usual - len(text) > 8 and 2 * ended >= len(self.firsts) and not _SENTENCE_END.search(text[-8:])

    def _is_padded(self, text: str) -> bool:
        if len(text) < 1.8 * self.low_median + 25:
            return False
        return size(text) > 1.8 * size(self.source) + 25 if self.source else len(self.firsts) > 2

    @cached_property
    def _numbers(self) -> list[tuple[str, str]]:
        """The numbers that must be kept, each as written and as bare digits.

        Translators also spell numbers out and convert units, so one counts only if most rivals keep it.
        """
        model = self.source or (
            f"{self.middling} {self.firsts[0]} {self.firsts[1]}" if len(self.firsts) > 2 else ""
        )
        if not _DIGIT.search(model):
            return []
        model = _TIME_OR_DATE.sub(" ", model)
        numbers = [(written, _digits(written)) for written in dict.fromkeys(_NUMBER.findall(model))]
        numbers += [(f"-{digits}", f"-{digits}") for digits in dict.fromkeys(_NEGATIVE.findall(model))]
        needed = max(0.7 * (len(self.firsts) - 1), 1 if self.source else 2)
        return [n for n in numbers[:32] if sum(_holds(other, *n) for other in self.firsts) >= needed]

    def _loses_number(self, text: str) -> bool:
        lost = [digits for written, digits in self._numbers if not _holds(text, written, digits)]
        if not lost:
            return False
        if any(not _is_often_spelled(digits) for digits in lost):
            return True
        known = {_digits(n) for other in [self.source, *self.others(text)] for n in _NUMBER.findall(other)}
        return any(_digits(number) not in known for number in _NUMBER.findall(_TIME_OR_DATE.sub(" ", text)))

    def _is_unrelated(self, text: str) -> bool:
        """Catches what has no pattern: another language, another segment's translation, noise."""
        rival = self.shortest if text is self.middling else self.middling  # one look clears nearly all
        if len(self.firsts) < 4 or Indel.normalized_similarity(text, rival) > 0.48:
            return False
        if (
            size(self.typical) < 50
            or Indel.normalized_similarity(text, self.typical) > 0.48
            or not self._agree
        ):
            return False
        rest = " ".join(
            other for other in self.firsts if Indel.normalized_similarity(text, other) < 0.9
        ).casefold()
        own, step = text.casefold(), _SHINGLE if size(text) < 1.5 * len(text) else 2
        starts = range(0, len(own), max(len(own) // 100, 1))
        return sum(own[at : at + step] in rest for at in starts) < 0.2 * len(starts)

    @cached_property
    def _agree(self) -> bool:
        alike = sum(Indel.normalized_similarity(other, self.typical) > 0.6 for other in self.firsts)
        return 2 * alike > len(self.firsts)


def _digits(number: str) -> str:
    """The same for `1,500.50`, `1 500,5` and `١٥٠٠٫٥`. A price may lose its zeros, so they do not count."""
    bare = "".join(str(unicodedata.digit(digit)) for digit in _NOT_DIGITS.sub("", number))
    decimals = re.search(r"[.,](\d\d?)$", number)
    return bare[: len(bare) - len(decimals[1]) + len(decimals[1].rstrip("0"))] if decimals else bare


def _holds(text: str, written: str, digits: str) -> bool:
    if digits.startswith("-"):
        return any(sign + digits[1:] in text for sign in "-−–－")
    at = text.find(written)
    if at >= 0 and not (text[at - 1 : at].isdigit() or text[at + len(written) :][:1].isdigit()):
        return True
    if digits.endswith("000") and _SCALE_WORD.search(text):  # 40,000 as "40 thousand"
        return any(_digits(number).strip("0") == digits.strip("0") for number in _NUMBER.findall(text))
    for number in _NUMBER.findall(text):  # a date or a list reads as one number, so its parts count too
        if digits.lstrip("0") in (_digits(part).lstrip("0") for part in [number, *_NOT_DIGITS.split(number)]):
            return True
    return not written.isdecimal() and all(part in text for part in _NOT_DIGITS.split(written))


def _is_often_spelled(digits: str) -> bool:
    return digits.isdecimal() and (len(digits.strip("0")) <= 1 or (len(digits) == 2 and int(digits) < 20))
