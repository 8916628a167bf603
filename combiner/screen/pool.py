"""Screening one pool: clean each candidate, reject the faulty, then the doubtful."""

from collections.abc import Callable
from dataclasses import replace

from combiner.provenance import carry_alignments
from combiner.screen.clean import clean, may_need_cleaning
from combiner.screen.context import Context
from combiner.screen.doubts import Rivals
from combiner.screen.faults import fault
from combiner.screen.spans import span_source
from mtcore.text.placeholders import REPAIRED, holds_spans, protected_spans
from mtcore.types import Hypothesis, NBest, Pool, Rejection

CLEANED = "cleaned of "
"""Begins the reason of a candidate that votes in a mended form."""
_LOST_SPAN = "lost a placeholder or fixed span"


def screen(pool: Pool) -> Pool:
    """The pool with its candidates cleaned, and the unsound ones moved to its rejections."""
    if not pool.lists:
        return pool
    pool = _cleaned(pool)
    context = Context(pool.segment, _firsts(pool))
    pool = _without(pool, lambda candidate: fault(candidate.text, context))
    if not pool.lists:
        return pool
    source = span_source(pool)
    if protected_spans(source):
        pool = _without_if_any_left(pool, lambda c: None if holds_spans(source, c.text) else _LOST_SPAN)
        pool = _without_if_any_left(pool, lambda c: _LOST_SPAN if REPAIRED in c.features else None)
    rivals = Rivals(pool.segment, _firsts(pool))
    return _without_if_any_left(pool, lambda candidate: rivals.doubt(candidate.text))


def _firsts(pool: Pool) -> list[str]:
    return [hypotheses[0].text for hypotheses in pool.lists.values()]


def _cleaned(pool: Pool) -> Pool:
    if not may_need_cleaning("".join(h.text for hypotheses in pool.lists.values() for h in hypotheses)):
        return pool
    context = Context(pool.segment, _firsts(pool))
    lists, remarks = {}, []
    for engine, hypotheses in pool.lists.items():
        distinct: dict[str, Hypothesis] = {}
        for candidate in hypotheses:
            text, removed = clean(candidate.text, context)
            if removed:
                remarks.append(Rejection(engine, _printable(candidate.text), CLEANED + " and ".join(removed)))
                candidate = replace(candidate, text=text, alignments=carry_alignments(text, [candidate]))
            distinct.setdefault(text, candidate)
        lists[engine] = tuple(distinct.values())
    return Pool(pool.segment, lists, pool.failures, (*pool.rejections, *remarks)) if remarks else pool


def _without(pool: Pool, judge: Callable[[Hypothesis], str | None]) -> Pool:
    rejected = {
        (engine, candidate.text): reason
        for engine, hypotheses in pool.lists.items()
        for candidate in hypotheses
        if (reason := judge(candidate))
    }
    if not rejected:
        return pool
    lists: dict[str, NBest] = {}
    for engine, hypotheses in pool.lists.items():
        if kept := tuple(candidate for candidate in hypotheses if (engine, candidate.text) not in rejected):
            lists[engine] = kept
    rejections = [Rejection(engine, _printable(text), reason) for (engine, text), reason in rejected.items()]
    return Pool(pool.segment, lists, pool.failures, (*pool.rejections, *rejections))


def _without_if_any_left(pool: Pool, judge: Callable[[Hypothesis], str | None]) -> Pool:
    screened = _without(pool, judge)
    return screened if screened.lists else pool


def _printable(text: str) -> str:
    """Protobuf and UTF-8 both refuse a lone surrogate."""
    return text.encode(errors="replace").decode()
