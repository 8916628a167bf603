"""A vote on spacing, which the vote on tokens cannot see."""

from collections.abc import Sequence

import regex

_DOUBTFUL = regex.compile(r" [,.;:!?)\]]|[(\[] |\w[(\[]")
_JOINT = regex.compile(r"(?<=(\w+|\S)) (?=([,.;:!?)\]]))|(?<=([(\[])) (?=(\w+|\S))|(?<=(\w+))(?=([(\[]))")


def respace(text: str, candidates: Sequence[str]) -> str:
    """Mend an odd space, or an odd lack of one, where more candidates join the same two tokens otherwise."""

    def vote(joint: regex.Match[str]) -> str:
        left, right = filter(None, joint.groups())
        own, other = (" ", "") if joint[0] else ("", " ")
        return max(own, other, key=lambda gap: sum(left + gap + right in text for text in candidates))

    return _JOINT.sub(vote, text) if _DOUBTFUL.search(text) else text
