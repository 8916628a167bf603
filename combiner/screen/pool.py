"""Screening one pool."""

from mtcore.text.placeholders import REPAIRED, holds_spans
from mtcore.types import Pool, Rejection


def screen(pool: Pool) -> Pool:
    """The pool with its candidates cleaned, and the unsound ones moved to its rejections."""
    lists = {
        engine: sound
        for engine, own in pool.lists.items()
        if (
            sound := tuple(
                h
                for h in own
                if h.text.strip() and REPAIRED not in h.features and holds_spans(pool.segment, h.text)
            )
        )
    }
    lost = [
        Rejection(e, own[0].text, "lost a placeholder") for e, own in pool.lists.items() if e not in lists
    ]
    return Pool(pool.segment, lists, pool.failures, (*pool.rejections, *lost)) if lists else pool
