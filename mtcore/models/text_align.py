"""What every trained engine keeps about its two languages: how to prepare them, and how they align."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mtcore.corpus import SentencePair
from mtcore.errors import ModelError
from mtcore.model_folder import open_model, read_manifest
from mtcore.models.aligned_corpus import AlignedCorpus
from mtcore.models.word_align import WordAligner
from mtcore.progress import Progress, silent
from mtcore.text.languages import LanguagePair
from mtcore.text.preparer import Preparer
from mtcore.types import Alignment, Span

FOLDER = "aligner"


@dataclass(frozen=True, slots=True)
class TextAligner:
    source: Preparer
    target: Preparer
    words: WordAligner

    @classmethod
    def train(
        cls, pairs: Sequence[SentencePair], languages: LanguagePair, progress: Progress = silent
    ) -> tuple["TextAligner", AlignedCorpus]:
        sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
        progress("Preparing text", 0, 0)
        source = Preparer.learn(sources, languages.source, targets)
        target = Preparer.learn(targets, languages.target, sources)
        words, corpus = WordAligner.train(source.number(sources), target.number(targets), progress)
        return cls(source, target, words), corpus

    def extended(
        self, pairs: Sequence[SentencePair], progress: Progress = silent
    ) -> tuple["TextAligner", AlignedCorpus]:
        """Learn from further pairs, and align them, without the earlier corpus."""
        sources, targets = [pair.source for pair in pairs], [pair.target for pair in pairs]
        progress("Preparing text", 0, 0)
        source, target = self.source.extended(sources, targets), self.target.extended(targets, sources)
        words, corpus = self.words.extended(source.number(sources), target.number(targets), progress)
        return TextAligner(source, target, words), corpus

    def align(self, source: str, target: str) -> tuple[Alignment, ...]:
        """The links between the words of two texts, in source order."""
        sources, targets = self.source.tokens(source), self.target.tokens(target)
        links = self.words.align([token.text for token in sources], [token.text for token in targets])
        return tuple(Alignment(Span(*sources[i][1:]), Span(*targets[j][1:])) for i, j in links)

    def save(self, model_folder: Path) -> None:
        self.source.save(model_folder / FOLDER / "source")
        self.target.save(model_folder / FOLDER / "target")
        self.words.save(model_folder / FOLDER / "words")

    @classmethod
    def load(cls, model_folder: Path) -> "TextAligner":
        folder = model_folder / FOLDER
        source, target = Preparer.load(folder / "source"), Preparer.load(folder / "target")
        return cls(source, target, WordAligner.load(folder / "words"))

    @property
    def languages(self) -> LanguagePair:
        return LanguagePair(self.source.language, self.target.language)


def open_aligner(model_folder: Path) -> TextAligner:
    """The aligner of a trained engine of any kind."""
    manifest = read_manifest(model_folder)
    open_model(model_folder, manifest.kind, manifest.format_version)
    if not (model_folder / FOLDER).is_dir():
        raise ModelError(f"{model_folder} holds a {manifest.kind} model, which has no word aligner")
    return TextAligner.load(model_folder)
