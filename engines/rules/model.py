"""What `plait train rules` learns, and its folder."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, ValidationError

from engines.rules.features import Statistics
from engines.rules.rankers import LinearRanker, Rankers, TripleRanker
from engines.rules.rewording import Reworder
from engines.rules.rulebook import Rulebook
from mtcore.errors import ModelError
from mtcore.model_folder import open_model
from mtcore.models.class_model import ClassModel
from mtcore.models.ngram import NgramModel
from mtcore.models.phrase_table import PhraseTable
from mtcore.models.text_align import TextAligner
from mtcore.tuning.space import StoredWeight

KIND, FORMAT_VERSION = "rules", 1
RULES, WEIGHTS, TRIPLES, LANGUAGE_MODEL = "rules", "weights.json", "triples.ngram", "target.ngram"
WORDINGS, CLASSES = "wordings", "classes"


class Weights(BaseModel, frozen=True):
    parse: LinearRanker
    transfer: LinearRanker
    realisation: LinearRanker
    reranker: dict[str, FiniteFloat]
    rewording: dict[str, StoredWeight] | None


@dataclass(frozen=True)
class Model:
    """Rules, and whatever has been learned about ranking their output."""

    rules: Rulebook
    rankers: Rankers = Rankers()  # noqa: RUF009 - a tuple
    statistics: Statistics | None = None
    reranker: dict[str, float] | None = None
    reworder: Reworder | None = None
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
        aligner, language_model = TextAligner.load(folder), NgramModel.load(folder / LANGUAGE_MODEL)
        statistics, reworder = Statistics(language_model, aligner.words.lexicon), None
        if weights.rewording is not None:
            table, classes = PhraseTable.load(folder / WORDINGS), ClassModel.load(folder / CLASSES)
            reworder = Reworder(aligner.source, table, language_model, classes, weights.rewording)
        rules = Rulebook.load(folder / RULES)
        return cls(rules, rankers, statistics, weights.reranker, reworder, manifest.signature)
