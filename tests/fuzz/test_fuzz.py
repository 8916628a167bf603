"""Every harness on a few seeded inputs, without atheris."""

import random

import pytest

from tests.fuzz.damage import reworded
from tests.fuzz.targets import READERS, STORED, attempt, seeds

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # NumPy's, about damaged numbers


@pytest.mark.parametrize("name", READERS)
def test_a_reader_accepts_its_seeds_and_gives_only_plait_errors_for_their_mutations(name, tmp_path):
    chance = random.Random(0)
    for seed in seeds(name):
        READERS[name](seed, tmp_path)
        for _ in range(30):
            attempt(name, reworded(reworded(seed, chance), chance), tmp_path)


@pytest.mark.parametrize("name", STORED)
def test_a_sound_model_works_and_a_damaged_one_gives_only_plait_errors(name, tmp_path):
    STORED[name](b"", tmp_path)
    for seed in seeds(name)[::3]:
        attempt(name, seed, tmp_path)
