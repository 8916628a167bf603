"""Training a monotone phrase model with reordering rules around pivot words, and tuning the two together."""

from collections.abc import Collection, Sequence
from pathlib import Path

from engines.phrase.engine import PhraseEngine
from engines.phrase.model import Component, PhraseModel
from engines.treelet.parsed import label_tokens
from engines.treelet.pivot.engine import FORMAT_VERSION, KIND, PHRASES, RULES, WEIGHTS, PivotEngine
from engines.treelet.pivot.rules import Rules
from mtcore.corpus import SentencePair
from mtcore.errors import InputError
from mtcore.model_folder import check_model_folder, write_model
from mtcore.models.arrays import save_record
from mtcore.models.class_model import ClassModel
from mtcore.models.kneser_ney import estimate_text
from mtcore.models.phrase_extract import extract_table
from mtcore.models.text_align import TextAligner
from mtcore.progress import Progress, silent, track
from mtcore.syntax.trees import Trees
from mtcore.text.languages import LanguagePair


def train_pivots(
    pairs: Sequence[SentencePair],
    tune_pairs: Sequence[SentencePair],
    languages: LanguagePair,
    folder: Path,
    trees: Trees,
    pivots: Collection[str],
    progress: Progress = silent,
) -> None:
    """Write a model whole, or leave `folder` as it was."""
    if not pairs:
        raise InputError("there is no sentence pair to train on")
    check_model_folder(folder)
    aligner, corpus = TextAligner.train(pairs, languages, progress)
    if absent := [pivot for pivot in pivots if pivot not in corpus.source.vocabulary.numbers]:
        raise InputError(f"the pivot {absent[0]!r} is not a word of the source corpus")
    rows = [
        at
        for at, pair in enumerate(pairs)
        if any(pivot in pair.source.lower() for pivot in map(str.lower, pivots))
    ]
    texts = track([pairs[at].source for at in rows], "Parsing the source", progress)
    sentences = [label_tokens(aligner.source.tokens(text), trees.tree(text)) for text in texts]
    progress("Learning rules, phrases and n-grams", 0, 0)
    rules = Rules.learn(pivots, sentences, [corpus.links_of(at) for at in rows])
    general = Component(extract_table(corpus), estimate_text(corpus.target))
    phrases = PhraseModel(aligner, general, ClassModel.estimate(corpus.target), distortion_limit=0)
    weights = PivotEngine(PhraseEngine(phrases), rules, trees, {}).tuned_weights(tune_pairs, progress)
    progress("Writing the model", 0, 0)
    with write_model(folder, KIND, FORMAT_VERSION, languages) as scratch:
        phrases.save(scratch / PHRASES)
        save_record(scratch / RULES, Rules, rules)
        save_record(scratch / WEIGHTS, dict[str, float], weights)
        trees.save_parser(scratch)
