"""Results go to standard output or a file; progress and remarks go to standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import rich.progress
from rich.console import Console

from mtcore.files import write_whole
from mtcore.progress import Progress


def remark(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears whole or not at all."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with write_whole(path) as stream:
            yield stream


@contextmanager
def show_progress() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line as each stage begins."""
    console = Console(stderr=True)
    columns = rich.progress.TextColumn("{task.description}", markup=False), rich.progress.BarColumn()
    bar = rich.progress.Progress(
        *columns,
        rich.progress.MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    task = bar.add_task("", total=None)
    begun = set()

    def report(stage: str, done: int, total: int, /) -> None:
        if not console.is_terminal and stage not in begun:
            begun.add(stage)
            remark(stage)
        bar.update(task, description=stage, completed=done, total=total or None)

    with bar:
        yield report
