"""The time that `plait --help` and the sample take, beside importing scikit-learn. For Linux.

python -m benchmarks.start_up
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.servers import PLAIT

ROUNDS = 7
SAMPLE = (*PLAIT, "translate", "--from=en", "--to=es", "The baker does not like green hats.")
COMMANDS = {
    "import sklearn": (sys.executable, "-c", "import sklearn"),
    "plait --help": (*PLAIT, "--help"),
    "the sample, later runs": SAMPLE,
}


def seconds(command: Sequence[str], cache: str) -> float:
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | {"XDG_CACHE_HOME": cache})
    return time.monotonic() - started


def main() -> None:
    with TemporaryDirectory() as cache:
        times = {"the sample, first run": seconds(SAMPLE, cache)}
        rounds = [[seconds(command, cache) for command in COMMANDS.values()] for _ in range(ROUNDS)]
    times |= zip(COMMANDS, map(median, zip(*rounds, strict=True)), strict=True)
    for name, own in times.items():
        print(f"{name}: {own:.2f} s, ratio {own / times['import sklearn']:.2f}")


if __name__ == "__main__":
    main()
