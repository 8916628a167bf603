"""What `plait train rules` learns, and its folder."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, ValidationError

from engines.rules.features import Statistics
from engines.rules.rankers import LinearRanker, Rankers, TripleRanker
from engines.rules.rulebook import Rulebook
from mtcore.errors import ModelError
from mtcore.model_folder import open_model
from mtcore.models.ngram import NgramModel
from mtcore.models.text_align import TextAligner

KIND, FORMAT_VERSION = "rules", 1
RULES, WEIGHTS, TRIPLES, LANGUAGE_MODEL = "rules", "weights.json", "triples.ngram", "target.ngram"


class Weights(BaseModel, frozen=True):
    parse: LinearRanker
    transfer: LinearRanker
    realisation: LinearRanker
    reranker: dict[str, FiniteFloat]


@dataclass(frozen=True)
class Model:
    """Rules, and whatever has been learned about ranking their output."""

    rules: Rulebook
    rankers: Rankers = Rankers()  # noqa: RUF009 - a tuple
    statistics: Statistics | None = None
    reranker: dict[str, float] | None = None
    signature: str = ""

    @classmethod
    def load(cls, folder: Path) -> "Model":
        manifest = open_model(folder, KIND, FORMAT_VERSION)
        try:
            weights = Weights.model_validate_json((folder / WEIGHTS).read_bytes())
        except ValidationError:
            raise ModelError(f"{folder / WEIGHTS} is damaged: train the model again") from None
        rankers = Rankers(
            weights.parse,
            TripleRanker(weights.transfer, NgramModel.load(folder / TRIPLES)),
            weights.realisation,
        )
        statistics = Statistics(
            NgramModel.load(folder / LANGUAGE_MODEL), TextAligner.load(folder).words.lexicon
        )
        return cls(Rulebook.load(folder / RULES), rankers, statistics, weights.reranker, manifest.signature)
