"""Fuzz one target with atheris: python -m tests.fuzz.run TARGET [CORPUS_FOLDER] [libFuzzer's options]"""

import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

from tests.fuzz.damage import reworded

PACKAGES = ["plait", "combiner", "engines", "confusion", "mtcore"]
LIMITS = ["-timeout=20", "-rss_limit_mb=2048", "-max_len=8192"]


def mutate(data, max_size, seed):
    """Most changes to single bytes only break the syntax, so most changes here are to whole words."""
    chance = random.Random(seed)
    return atheris.Mutate(data, max_size) if chance.random() < 0.3 else reworded(data, chance)[:max_size]


def main():
    with atheris.instrument_imports(include=PACKAGES):
        from tests.fuzz.targets import READERS, TARGETS, attempt, seeds

        if len(sys.argv) < 2 or (name := sys.argv[1]) not in TARGETS:
            sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
        with TemporaryDirectory(prefix="plait-fuzz-") as folder:
            scratch, corpus = Path(folder), Path(folder, "corpus")
            corpus.mkdir()
            for number, seed in enumerate(seeds(name)):
                attempt(name, seed, scratch)  # this trains the models, and imports what is imported on use
                (corpus / str(number)).write_bytes(seed)
            # With files among its arguments libFuzzer replays them, and takes no corpus.
            replays = any(Path(argument).is_file() for argument in sys.argv[2:])
            arguments = [sys.argv[0], *LIMITS, *sys.argv[2:], *([] if replays else [str(corpus)])]
            options = {"custom_mutator": mutate} if name in READERS else {}
            atheris.Setup(arguments, lambda data: attempt(name, data, scratch), **options)
            atheris.Fuzz()


if __name__ == "__main__":
    main()
