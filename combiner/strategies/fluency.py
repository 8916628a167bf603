"""The language model of the sentence, phrase and word levels: the user's, or one of the tune references."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtcore.models.arpa import read_arpa
from mtcore.models.kneser_ney import estimate
from mtcore.models.ngram import NgramModel
from mtcore.text.tokens import words

_FOLDS = 4
_UNTUNED_WEIGHT = 0.1
_USUAL_LOG_PROBABILITY = -5.0


@dataclass(frozen=True, slots=True)
class Fluency:
    model: NgramModel
    references: Sequence[str] | None
    """None for the user's model, whose text may have been lower-cased or truecased."""

    @classmethod
    def read(cls, arpa: Path) -> "Fluency":
        return cls(read_arpa(arpa), None)

    @classmethod
    def of(cls, references: Sequence[str]) -> "Fluency":
        return cls(estimate(map(words, references), order=5), references)

    def held_out(self, count: int) -> list["Fluency"]:
        """For each of the `count` tune segments, a model that has not seen its block of the references.

        Tuning would otherwise learn to trust a model that knows the answers.
        """
        if self.references is None:
            return [self] * count
        blocks = [at * _FOLDS // count for at in range(count)]
        placed = list(zip(self.references, blocks, strict=True))
        models = {held: Fluency.of([text for text, block in placed if block != held]) for held in set(blocks)}
        return [models[block] for block in blocks]

    def spell(self, tokens: Sequence[str]) -> Sequence[str]:
        """The tokens as the model knows them."""
        if self.references is not None:
            return tokens
        return [token if token in self.model else token.lower() for token in tokens]

    def split(self, text: str) -> Sequence[str]:
        """The tokens on which the tuner compares spelled words with a reference."""
        return words(text.lower() if self.references is None else text)


def with_fluency(weights: Mapping[str, float]) -> dict[str, float]:
    """Add a language model's weight, and a word bonus that offsets its liking for short text."""
    return {
        **weights,
        "lm": _UNTUNED_WEIGHT,
        "words": weights["words"] - _UNTUNED_WEIGHT * _USUAL_LOG_PROBABILITY,
    }
