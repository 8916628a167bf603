"""Servers in processes of their own, on loopback, for benchmarks and tests."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

PLAIT = (sys.executable, "-m", "plait")
PATIENCE = 120.0


def write_config(path: Path, tables: Mapping[str, Any]) -> Path:
    """Write nested dicts as TOML."""

    def value(item: Any) -> str:
        if isinstance(item, Mapping):
            return "{" + ", ".join(f"{json.dumps(key)} = {value(own)}" for key, own in item.items()) + "}"
        return json.dumps(item, default=str, ensure_ascii=False)

    path.write_text("".join(f"{key} = {value(item)}\n" for key, item in tables.items()), encoding="utf-8")
    return path


def replay_config(path: Path, folder: Path, system: str) -> Path:
    """A configuration that serves one stored system of a combination set."""
    source, output = folder.resolve() / "source.txt", folder.resolve() / "systems" / f"{system}.txt"
    return write_config(path, {"engines": {system: {"kind": "replay", "source": source, "output": output}}})


class ServerProcess:
    """Starts at once, so that several can load side by side. Asking for an address waits until it serves."""

    def __init__(self, command: Sequence[object], env: Mapping[str, str] | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), stdout=log, stderr=log, env={**os.environ, **(env or {})}
            )

    @classmethod
    def serve(
        cls,
        config: Path,
        *arguments: object,
        listen: str = "127.0.0.1:0",
        env: Mapping[str, str] | None = None,
    ) -> Self:
        return cls([*PLAIT, "serve", "--config", config, "--listen", listen, *arguments], env)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._folder.cleanup()

    @property
    def log(self) -> str:
        return self._log.read_text(encoding="utf-8")

    @property
    def address(self) -> str:
        return self.wait_for(r"listening on ([^\s,]+)[,\n]")

    @property
    def http(self) -> str:
        return self.wait_for(r"for HTTP on (\S+)\n")

    def wait_for(self, pattern: str, times: int = 1) -> str:
        """Wait until the log has matched this often, and return the last match."""
        deadline = time.monotonic() + PATIENCE
        while True:
            has_ended = self.process.poll() is not None
            if len(found := re.findall(pattern, self.log)) >= times:
                return str(found[-1])
            if has_ended or time.monotonic() > deadline:
                raise RuntimeError(f"the server never logged {pattern!r}:\n{self.log}")
            time.sleep(0.02)

    def signal(self, number: int) -> None:
        self.process.send_signal(number)

    def cpu_seconds(self) -> float:
        """On Linux only, as is `megabytes`."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
