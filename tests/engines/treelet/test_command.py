from tests.engines.phrase.toy import TEST, TRAIN
from tests.engines.treelet.toy import SOURCES, parse, parser_folder, write_conllu
from tests.support import plait, write_lines

LANGUAGES = "--from", "en", "--to", "es"


def translated(folder, *keys):
    config = write_lines(
        folder / "plait.toml", ["[engines.trees]", 'kind = "treelet"', 'path = "model"', *keys]
    )
    text = "\n".join(pair.source for pair in TEST[:10])
    return plait("translate", *LANGUAGES, "--lines", "--config", config, input=text).stdout.splitlines()


def test_a_model_trained_with_a_parser_carries_it_and_translates_raw_text(tmp_path, tmp_path_factory):
    corpus = write_lines(tmp_path / "corpus.tsv", (f"{pair.source}\t{pair.target}" for pair in TRAIN))
    parser = parser_folder(tmp_path_factory.getbasetemp())
    plait("train", "treelet", *LANGUAGES, "--source", corpus, "--parser", parser, "-o", tmp_path / "model")
    assert translated(tmp_path) == [pair.target for pair in TEST[:10]]


def test_conllu_is_taken_directly_for_both_sides_and_for_translating(tmp_path):
    source = write_conllu(tmp_path / "en.conllu", SOURCES[: len(TRAIN)])
    target = write_conllu(tmp_path / "es.conllu", (parse(pair.target) for pair in TRAIN))
    write_conllu(tmp_path / "input.conllu", SOURCES[-len(TEST) :])
    plait("train", "treelet", *LANGUAGES, "--source", source, "--target", target, "-o", tmp_path / "model")
    assert translated(tmp_path, 'trees = ["input.conllu"]') == [pair.target for pair in TEST[:10]]


def test_training_with_no_source_of_trees_is_refused(tmp_path):
    corpus = write_lines(tmp_path / "corpus.tsv", ["house\tcasa"])
    done = plait("train", "treelet", *LANGUAGES, "--source", corpus, "-o", tmp_path / "model", status=2)
    assert "give --parser" in done.stderr
