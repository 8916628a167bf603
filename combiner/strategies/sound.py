"""The best results of a search that say nothing twice.

Joining two translations can repeat what each says once, in different places. No search state of bounded
size can see that, so such results are passed over afterwards.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from combiner.strategies.learned import SEAMS
from confusion.pieces import loose
from confusion.skeleton import rank_skeletons
from confusion.standing import LONG_WORD
from confusion.votes import Ballot
from mtcore.deadline import Deadline
from mtcore.search.decoder import ChartSpace
from mtcore.tuning.space import Weights
from mtcore.types import Hypothesis, NBest

_SPARE_DERIVATIONS = (0, 50)


def sound_results(
    space: ChartSpace,
    ballot: Ballot,
    weights: Weights,
    nbest: int,
    deadline: Deadline,
    piece_of: Callable[[str], str] = str,
) -> NBest:
    """Up to `nbest` results without a seam or a repeat; failing that, the hypothesis that agrees most."""
    found: dict[str, Hypothesis] = {}
    for spare in _SPARE_DERIVATIONS:
        for derivation in space.decode(weights, nbest + spare, deadline):
            pieces = list(map(piece_of, derivation.words))
            if not derivation.features.get(SEAMS) and not _repeats(pieces, ballot):
                text = "".join(pieces)
                found.setdefault(text, Hypothesis(text, derivation.score, features=derivation.features))
            if len(found) == nbest:
                return tuple(found.values())
    return tuple(found.values()) or (Hypothesis(ballot.texts[rank_skeletons(ballot)[0].row]),)


def _repeats(pieces: Sequence[str], ballot: Ballot) -> bool:
    """Whether a long word, or a pair of words, comes more often than in any hypothesis."""
    numbers = {form: number for number, form in enumerate(ballot.forms)}

    def tally(forms: Sequence[int]) -> Counter[object]:
        return Counter([*(form for form in forms if len(ballot.forms[form]) >= LONG_WORD), *pairwise(forms)])

    repeated = [each for each in tally([numbers[loose(piece)] for piece in pieces]).items() if each[1] > 1]
    for hypothesis in ballot.loose_hypotheses:
        if repeated:
            own = tally(hypothesis)
            repeated = [(words, count) for words, count in repeated if own[words] < count]
    return bool(repeated)
