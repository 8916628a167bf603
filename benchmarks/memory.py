"""The `memory` engine's variants beside the `phrase` engine, as in the paper's tables.

python -m benchmarks.memory DATA
"""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from engines.memory.engine import MemoryEngine
from engines.memory.finders import LONGEST_FRAGMENT, Finder, find_fragments
from engines.memory.training import train_memory
from engines.phrase.engine import PhraseEngine
from engines.phrase.training import train_phrase_model
from mtcore.corpus import SentencePair, read_corpus
from mtcore.engine import LocalEngine
from mtcore.models.text_align import TextAligner
from mtcore.text.languages import LanguagePair
from mtcore.types import Segment
from plait.evaluation.metrics import make_metric

CORPORA = ("tatoeba-nl-en", "europarl-en-es")
METRICS = ("BLEU", "NIST", "WER", "PER")


def scores(engine: LocalEngine, test: list[SentencePair]) -> list[float]:
    languages, references = engine.pairs[0], [pair.target for pair in test]
    output = [engine.translate_segment(Segment(pair.source, languages))[0].text for pair in test]
    metrics = (make_metric(name, languages.target, references) for name in METRICS)
    return [metric.corpus_score(metric.statistics(output, references)) for metric in metrics]


def compare(folder: Path, models: Path) -> None:
    languages = LanguagePair.of(*folder.name.split("-")[-2:])
    train, tune, test = (
        read_corpus(
            folder / f"{part}.{languages.source}", folder / f"{part}.{languages.target}", languages
        ).pairs
        for part in ("train", "tune", "test")
    )
    if not (model := models / f"{folder.name}-phrase").exists():
        train_phrase_model(train, tune, languages, model)
    rows = {"`phrase`": scores(PhraseEngine.load(model), test)}
    for finder in Finder:
        if not (model := models / f"{folder.name}-{finder}").exists():
            train_memory(model, languages, train, tune, finder=finder)
        rows[f"`memory`, {finder}"] = scores(MemoryEngine.load(model), test)
    print(f"\n| {folder.name} | {' | '.join(METRICS)} | Share of `phrase`'s BLEU |\n|---|{'---:|' * 5}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(f'{x:.2f}' for x in (*row, row[0] / rows['`phrase`'][0]))} |")
    sources = {pair.source for pair in train}
    print(
        f"\n{sum(pair.source in sources for pair in test)} of {len(test)} test sentences are held verbatim."
    )
    print_fragment_counts(train, languages)


def print_fragment_counts(train: list[SentencePair], languages: LanguagePair) -> None:
    _, corpus = TextAligner.train(train, languages)
    lengths = range(1, LONGEST_FRAGMENT + 1)
    print(f"\n| Instances, by words | {' | '.join(map(str, lengths))} |\n|---|{'---:|' * len(lengths)}")
    for finder in (Finder.TABLE, Finder.NGRAMS, Finder.MARKERS):
        found = find_fragments(corpus, finder)
        counts = np.bincount(found["source_end"] - found["source_start"], minlength=len(lengths) + 1)[1:]
        print(f"| {finder} | {' | '.join(f'{count:,}' for count in counts)} |", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--corpora", nargs="+", default=CORPORA, metavar="NAME")
    parser.add_argument("--models", type=Path, metavar="DIR", help="keep the models here, and reuse them")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        for name in arguments.corpora:
            compare(arguments.data / "corpora" / name, arguments.models or Path(scratch))


if __name__ == "__main__":
    main()
