"""The best results of a search that say nothing twice, and whose words belong together.

Joining two translations can repeat what each says once, or give the verb of one to the auxiliary of the
other. No search state of bounded size can see that, so such results are passed over afterwards.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, groupby, pairwise

from combiner.strategies.learned import SEAMS
from confusion.pieces import loose
from confusion.skeleton import rank_skeletons
from confusion.standing import CLAUSE_ENDS
from confusion.votes import Ballot
from mtcore.deadline import Deadline
from mtcore.search.decoder import ChartSpace
from mtcore.tuning.space import Weights
from mtcore.types import Hypothesis, NBest

_SPARE_DERIVATIONS = (0, 8, 50)
_EDGE = -1
"""Stands before and after a text's forms."""


def sound_results(
    space: ChartSpace,
    ballot: Ballot,
    weights: Weights,
    nbest: int,
    deadline: Deadline,
    piece_of: Callable[[str], str] = str,
) -> NBest:
    """Up to `nbest` results that the ballot bears out; failing that, the hypothesis that agrees most."""
    found: dict[str, Hypothesis] = {}
    evidence = Evidence(ballot)
    for spare in _SPARE_DERIVATIONS:
        for derivation in space.decode(weights, nbest + spare, deadline):
            pieces = list(map(piece_of, derivation.words))
            if not derivation.features.get(SEAMS) and evidence.bears_out(pieces):
                text = "".join(pieces)
                found.setdefault(text, Hypothesis(text, derivation.score, features=derivation.features))
            if len(found) == nbest or (found and deadline.expired):
                return tuple(found.values())
    return tuple(found.values()) or (Hypothesis(ballot.texts[rank_skeletons(ballot)[0].row]),)


class Evidence:
    """What a ballot's hypotheses have written, whatever its case and spacing."""

    def __init__(self, ballot: Ballot) -> None:
        self._hypotheses = ballot.loose_hypotheses
        self._numbers = {form: number for number, form in enumerate(ballot.forms)}
        self._clause_ends = {self._numbers[mark] for mark in CLAUSE_ENDS & self._numbers.keys()}
        self._tallies: dict[int, Counter[object]] = {}

    def bears_out(self, pieces: Sequence[str]) -> bool:
        forms = [self._numbers[loose(piece)] for piece in pieces]
        return forms in self._hypotheses or (
            all(map(self._belong_together, self._clauses(forms))) and not self._has_surplus(forms)
        )

    def _belong_together(self, clause: set[int]) -> bool:
        """Whether every two of its words are in some one hypothesis."""
        holders = {self._holders.get(word, 0) for word in clause}
        return all(one & other for one, other in combinations(holders, 2))

    def _has_surplus(self, forms: Sequence[int]) -> bool:
        """Whether a word or two, or a repeated three, come more often than in any one hypothesis."""
        own = _tally(forms)
        surplus = {
            run: count
            for run, count in own.items()
            if count > 1 or (isinstance(run, tuple) and len(run) == 2)
        }
        for row, hypothesis in enumerate(self._hypotheses):
            if not surplus:
                break
            theirs = self._tallies[row] = self._tallies.get(row) or _tally(hypothesis)
            surplus = {run: count for run, count in surplus.items() if theirs[run] < count}
        return bool(surplus)

    @cached_property
    def _holders(self) -> dict[int, int]:
        """By word of a clause: the hypotheses that have it, one bit each."""
        holders: dict[int, int] = {}
        for row, hypothesis in enumerate(self._hypotheses):
            for word in set().union(*self._clauses(hypothesis)):
                holders[word] = holders.get(word, 0) | 1 << row
        return holders

    def _clauses(self, forms: Sequence[int]) -> Iterator[set[int]]:
        """Each one's words. The last is there again as `~word`: ending a clause needs evidence too."""
        for is_mark, run in groupby(forms, self._clause_ends.__contains__):
            if not is_mark:
                words = list(run)
                yield {*words, ~words[-1]}


def _tally(forms: Sequence[int]) -> Counter[object]:
    row = [_EDGE, *forms, _EDGE]
    return Counter([*forms, *pairwise(row), *zip(row, row[1:], row[2:], strict=False)])
