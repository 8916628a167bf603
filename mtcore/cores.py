"""Spreading native work, which releases the GIL, over the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def core_count() -> int:
    """The cores that this process may use, which `taskset` narrows."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply `work` to the items on a thread a core. Results keep the items' order."""
    with ThreadPoolExecutor(core_count()) as threads:
        return list(threads.map(work, items))
