import os
import subprocess

import pytest

from plait import sample
from plait.sample import CORPUS, SAMPLE_NOTICE, WEIGHTS, training
from tests.support import PLAIT, plait

UNSEEN = {
    "My sister wants to buy a red car.": "Mi hermana quiere comprar un coche rojo.",
    "The baker does not like green hats.": "Al panadero no le gustan los sombreros verdes.",
    "Can you give me the blue towels?": "¿Puedes darme las toallas azules?",
    "We will sell the house when they leave.": "Venderemos la casa cuando se vayan.",
}
TRANSLATE = ["translate", "--from", "en", "--to", "es"]
TRAINING = "Training the sample"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("home"))
    return os.environ | dict.fromkeys(("XDG_CACHE_HOME", "HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), folder)


@pytest.fixture(scope="module")
def first_runs(home):
    """Two that start at once, with nothing cached."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    runs = [subprocess.Popen([*PLAIT, *TRANSLATE, *UNSEEN], env=home, **pipes) for _ in range(2)]
    return [run.communicate() for run in runs]


def test_sentences_outside_the_corpus_get_good_spanish(first_runs):
    assert not any(source in CORPUS.read_text(encoding="utf-8") for source in UNSEEN)
    for output, remarks in first_runs:
        assert output.splitlines() == list(UNSEEN.values()), remarks
        assert SAMPLE_NOTICE in remarks


def test_only_one_of_two_first_runs_trains(first_runs):
    assert sum(TRAINING in remarks for _, remarks in first_runs) == 1


def test_a_later_run_shows_three_candidates_without_training(first_runs, home):
    done = plait(*TRANSLATE, "--explain", "The baker does not like green hats.", env=home)
    assert TRAINING not in done.stderr
    assert all(name in done.stdout for name in sample.ENGINES)


@pytest.fixture
def trained_into(monkeypatch):
    """Stands in for training, and records the folders it was asked to fill."""
    folders = []
    monkeypatch.setattr(training, "train_sample", lambda folder, _: folders.append(folder))
    return folders


def test_a_damaged_cache_is_trained_again(tmp_path, monkeypatch, trained_into):
    monkeypatch.setattr(sample, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(sample, "_stamp", lambda: "0")
    (tmp_path / "sample-0").mkdir()
    (tmp_path / "sample-0" / WEIGHTS).write_text('{"strategy": "cons')
    sample.sample_config()
    assert trained_into == [tmp_path / "sample-0"]


def test_a_temporary_folder_serves_where_the_cache_cannot_be_written(tmp_path, monkeypatch, trained_into):
    (tmp_path / "file").touch()
    monkeypatch.setattr(sample, "user_cache_path", lambda *_, **__: tmp_path / "file")
    config = sample.sample_config()
    assert trained_into == [config.engines["phrase"].path.parent]
    assert trained_into[0].is_dir()


def test_training_removes_only_the_samples_that_have_long_been_unused(tmp_path, monkeypatch, trained_into):
    monkeypatch.setattr(sample, "user_cache_path", lambda *_, **__: tmp_path)
    for name in ("sample-0000000a", "sample-0000000b", "neural"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "lock").touch()
    for name in ("sample-0000000a", "neural"):
        os.utime(tmp_path / name / "lock", (0, 0))
    sample.sample_config()
    assert {path.name for path in tmp_path.iterdir()} == {"sample-0000000b", "neural", trained_into[0].name}
