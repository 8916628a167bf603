"""Passes of `pattern => actions` rules over a tree, from the top down."""

from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from engines.rules.actions import Action, ActionReader
from engines.rules.choices import Chooser
from engines.rules.morphology import Morphology
from engines.rules.notation import Line, Section
from engines.rules.patterns import Pattern, read_pattern
from engines.rules.tags import Tags, TagSet
from engines.rules.words import Word


class Rule(NamedTuple):
    pattern: Pattern
    actions: tuple[Action, ...]
    cost: float | None
    """Makes it optional: what applying it costs, or if negative, what leaving it out does."""
    line: Line


class Pass:
    """Tries every rule once on every word, in the order of the file. A rule sees what earlier ones did."""

    def __init__(self, section: Section, tagset: TagSet, target: Morphology) -> None:
        self.rules = [_read_rule(line, tagset, target) for line in section.lines]
        self._tested = frozenset().union(*(rule.pattern.tested for rule in self.rules))
        self._accepting = lru_cache(maxsize=1 << 14)(self._find_accepting)

    def apply(self, top: Word, chooser: Chooser) -> int:
        """Rewrite the tree, and count the rules that applied."""
        applied = 0
        waiting, seen = top.children[::-1], set()
        while waiting:
            word = waiting.pop()
            if word.head is None or word in seen:
                continue
            seen.add(word)
            # A word that a rule inserts is left to the next pass, so no rule can feed itself for ever.
            children = word.children[::-1]
            applied += self._apply_to(word, chooser)
            waiting += children
        return applied

    def _apply_to(self, word: Word, chooser: Chooser) -> int:
        applied, at = 0, 0
        tags = self._tested.intersection(word.tags)
        numbers = self._accepting(tags)
        while at < len(numbers):
            number = numbers[at]
            at += 1
            pattern, actions, cost, _ = self.rules[number]
            if not pattern.links_hold(word):
                continue
            if cost is not None and bool(chooser.choose((0.0, abs(cost)))) == (cost < 0):
                continue
            for action in actions:
                action(word, word)
            applied += 1
            if (changed := self._tested.intersection(word.tags)) != tags:
                tags, numbers = changed, self._accepting(changed)
                at = bisect_right(numbers, number)
        return applied

    def _find_accepting(self, tags: Tags) -> list[int]:
        return [
            number
            for number, rule in enumerate(self.rules)
            if rule.pattern.needed <= tags and rule.pattern.accepts(tags)
        ]


def _read_rule(line: Line, tagset: TagSet, target: Morphology) -> Rule:
    left, right = line.halves("=>", "pattern => actions")
    pattern = read_pattern(line.terms(left), line, tagset)
    terms, cost = line.take_cost(line.terms(right))
    return Rule(pattern, ActionReader(line, tagset, target).read(terms, pattern), cost, line)
