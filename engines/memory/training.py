"""Training the `memory` engine."""

from collections.abc import Sequence
from pathlib import Path

from engines.memory.engine import FORMAT_VERSION, KIND, MemoryEngine
from engines.memory.finders import Finder
from engines.memory.fragments import FragmentMemory
from engines.memory.recall import SentenceMemory
from engines.memory.trigrams import TrigramMemory
from mtcore.corpus import SentencePair
from mtcore.model_folder import write_model
from mtcore.models.text_align import TextAligner
from mtcore.progress import Progress, silent
from mtcore.text.languages import LanguagePair

LEAST_JUMP_COST = 0.01


def train_memory(
    folder: Path,
    languages: LanguagePair,
    pairs: Sequence[SentencePair],
    tune: Sequence[SentencePair] = (),
    *,
    finder: Finder = Finder.TABLE,
    also_recalled: Sequence[SentencePair] = (),
    progress: Progress = silent,
) -> None:
    """`also_recalled` pairs, such as those held out for tuning, are kept whole but give no fragments."""
    with write_model(folder, KIND, FORMAT_VERSION, languages) as scratch:
        aligner, corpus = TextAligner.train(pairs, languages, progress)
        progress("Storing fragments", 0, 0)
        fragments = (
            TrigramMemory.train(corpus) if finder is Finder.TRIGRAMS else FragmentMemory.train(corpus, finder)
        )
        engine = MemoryEngine(aligner, finder, fragments, SentenceMemory.of([*pairs, *also_recalled]))
        if tune:
            weights = engine.tuned_weights(tune, progress)
            # A tiny tune set can end up rewarding jumps, which would shuffle words that nothing else orders.
            engine.weights = weights | {"distortion": min(weights["distortion"], -LEAST_JUMP_COST)}
        engine.save(scratch)
