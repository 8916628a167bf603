"""The time that `plait --help` takes, against importing scikit-learn: python -m benchmarks.start_up"""

import resource
import subprocess
import sys
from collections.abc import Sequence
from statistics import median

from benchmarks.servers import PLAIT

ROUNDS = 5
PEER = (sys.executable, "-c", "import sklearn")


def cpu_seconds(command: Sequence[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    rounds = [(cpu_seconds((*PLAIT, "--help")), cpu_seconds(PEER)) for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(f"plait --help: {ours:.3f} s; import sklearn: {theirs:.3f} s; ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
