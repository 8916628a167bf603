"""Signs that an output was pieced together badly, judged against the systems' outputs for its segment.

These share no code with the strategies' own guards, which they are there to check.
"""

import re
from collections import Counter
from collections.abc import Sequence

_DOUBLE, _SINGLE = "“”„«»「」", "‘’‚"
_STRAIGHT = str.maketrans(_DOUBLE + _SINGLE, '"' * len(_DOUBLE) + "'" * len(_SINGLE))
_OPENING, _CLOSING = "(（[", ")）]"

_UNSPACED = "\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef"
_LETTERS = rf"[^\W{_UNSPACED}]+"
_JOINT = r"[-']|(?<=\d)[,.](?=\d)"
_TOKEN = re.compile(rf"{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*|[\S\u3000]")
"""A word, whole across hyphens, apostrophes and the marks inside a number; or any other one character."""


def straighten_quotes(text: str) -> str:
    return text.translate(_STRAIGHT)


def has_seam(output: str, systems: Sequence[str]) -> bool:
    """Whether a run of one to three tokens is in the output more often than in any one system."""
    surplus = _runs(output)
    for counts in map(_runs, systems):
        surplus = Counter({run: count for run, count in surplus.items() if count > counts[run]})
        if not surplus:
            return False
    return True


def has_broken_marks(output: str, systems: Sequence[str]) -> bool:
    """Whether its quotes and brackets are unpaired, or straight and curly at once, as no system's are."""
    own, theirs = _marks(output), set(map(_marks, systems))
    if own in theirs:
        return False
    if '"' in own and any(quote in own for quote in _DOUBLE):
        return True
    straight = straighten_quotes(own)
    pairs_up = straight.count('"') % 2 == 0 and [*map(own.count, _OPENING)] == [*map(own.count, _CLOSING)]
    return not pairs_up and straight not in map(straighten_quotes, theirs)


def _runs(text: str) -> Counter[tuple[str, ...]]:
    """Case and quote style aside. An empty token stands for each end of the text."""
    tokens = ["", *_TOKEN.findall(straighten_quotes(text).lower()), ""]
    return Counter(
        run for size in (1, 2, 3) for run in zip(*(tokens[at:] for at in range(size)), strict=False)
    )


def _marks(text: str) -> str:
    return "".join(filter(f'"{_DOUBLE}{_OPENING}{_CLOSING}'.__contains__, text))
