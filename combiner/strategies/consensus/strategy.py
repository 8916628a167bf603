"""The `consensus` strategy; docs/consensus.md explains the method."""

from collections.abc import Sequence

from combiner.strategies.consensus.model import Belief, LearnedVote, Model, PlainVote
from combiner.strategies.consensus.parameters import Learned
from combiner.strategies.consensus.quotes import QuoteStyle
from combiner.strategies.consensus.search import search, spell
from combiner.strategies.consensus.spacing import respace
from combiner.strategies.consensus.table import Table, passages
from combiner.strategy import Parameters, Setup, Strategy
from mtcore.deadline import NEVER, Deadline
from mtcore.progress import Progress, silent
from mtcore.text.placeholders import holds_spans
from mtcore.types import Example, Hypothesis, NBest, Pool

_UNTUNED_LENGTH_BONUS = 0.5


class Consensus(Strategy):
    name = "consensus"

    def __init__(self, setup: Setup, parameters: Parameters | None = None) -> None:
        self._model: Model = PlainVote()
        self._length_bonus = _UNTUNED_LENGTH_BONUS
        self._quotes: QuoteStyle | None = None
        self._trust = dict.fromkeys(setup.engines, 1.0)
        if parameters is not None:
            learned = Learned.model_validate(parameters)
            self._model = LearnedVote(setup.engines, learned)
            self._length_bonus = learned.length_bonus
            self._quotes = learned.quotes
            self._trust = dict(zip(setup.engines, learned.trust, strict=True))

    @classmethod
    def fit(cls, setup: Setup, examples: Sequence[Example], progress: Progress = silent) -> Parameters:
        from combiner.strategies.consensus.fit import fit  # scikit-learn is slow to import

        return fit(setup.engines, examples, progress).model_dump(mode="json")

    def combine(self, pools: Sequence[Pool], nbest: int = 1, deadline: Deadline = NEVER) -> list[NBest]:
        lists: list[NBest] = []
        for passage in passages([pool.segment for pool in pools]):
            if deadline.expired:
                lists.extend(self._most_trusted(pool) for pool in pools[passage])
                continue
            tables = [Table(pool) for pool in pools[passage]]
            for table, belief in zip(tables, self._model.predict(tables), strict=True):
                lists.append(self._best(table, belief, nbest, deadline))
        return lists

    def _best(self, table: Table, belief: Belief, nbest: int, deadline: Deadline) -> NBest:
        quotes = self._quotes or QuoteStyle.of_candidates(table.texts)
        best: dict[str, Hypothesis] = {}
        for found in search(table, belief, self._length_bonus, deadline):
            text = respace(spell(table, found), table.texts)
            if (styled := quotes.apply(text)) != text and holds_spans(table.segment, styled):
                text = styled
            best.setdefault(text, Hypothesis(text, found.score))
            if len(best) == nbest:
                break
        return tuple(best.values())

    def _most_trusted(self, pool: Pool) -> NBest:
        return (Hypothesis(pool.lists[max(pool.lists, key=self._trust.__getitem__)][0].text),)
