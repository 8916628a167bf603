"""Many clients, while engines are killed, frozen and restarted and the configuration is reloaded. For Linux.

python -m benchmarks.endurance [REQUESTS]

Three engines stand behind a quorum of two, and one at a time is out. Each request holds a number of its own,
which its answer must hold too.
"""

import asyncio
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

from benchmarks.servers import ServerProcess, write_config
from plait import AsyncClient, PlaitError

CLIENTS = 64
DEADLINE = 6.0
OUTAGE, CALM = 7.0, 1.0
SOURCE = "Order {} left today."
WORDINGS = {
    "a": "El pedido {} ha salido hoy.",
    "b": "El pedido {} salió hoy.",
    "c": "Hoy salió el pedido {}.",
}


@dataclass
class Tally:
    answered: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    strangers: int = 0
    """Answers that belong to another request."""
    slowest: float = 0.0
    events: Counter[str] = field(default_factory=Counter)
    returns: list[float] = field(default_factory=list)
    """Seconds from an engine's serving again to the arrival of the first answer that it voted in."""
    megabytes: list[float] = field(default_factory=list)
    """The combiner's, after each tenth of the requests."""


class Trial:
    def __init__(self, scratch: Path, running: ExitStack, requests: int) -> None:
        self._numbers = range(100_000, 100_000 + requests)
        for name, wording in {"source": SOURCE, **WORDINGS}.items():
            (scratch / name).write_text("\n".join(map(wording.format, self._numbers)), encoding="utf-8")
        self.tally = Tally()
        self._scratch = scratch
        self._running = running
        self._voted = {name: asyncio.Event() for name in WORDINGS}
        self._engines = {name: self._start_engine(name, "127.0.0.1:0") for name in WORDINGS}
        self._addresses = {name: engine.address for name, engine in self._engines.items()}
        self._combiner = running.enter_context(ServerProcess.serve(self._write_config()))

    async def run(self) -> Tally:
        numbers, tenth = iter(self._numbers), len(self._numbers) // 10
        address = self._combiner.address
        async with asyncio.TaskGroup() as tasks:
            troubles = [tasks.create_task(self._harm_engines()), tasks.create_task(self._reload_often())]
            await asyncio.gather(*(self._client(address, numbers, tenth) for _ in range(CLIENTS)))
            for trouble in troubles:
                trouble.cancel()
        return self.tally

    async def _client(self, address: str, numbers: Iterator[int], tenth: int) -> None:
        tally = self.tally
        async with AsyncClient(address) as client:
            for number in numbers:
                began = time.monotonic()
                try:
                    text = SOURCE.format(number)
                    response = await client.translate(text, source="en", target="es", timeout=DEADLINE)
                except PlaitError as error:
                    tally.failures[str(error)] += 1
                else:
                    tally.answered += 1
                    tally.strangers += str(number) not in response.text
                    for report in response.reports:
                        if report.error is None:
                            self._voted[report.engine].set()
                tally.slowest = max(tally.slowest, time.monotonic() - began)
                if (number + 1) % tenth == 0:
                    tally.megabytes.append(self._combiner.megabytes())
                    print(f"{tally.answered} answered, {tally.failures.total()} failed", file=sys.stderr)

    async def _harm_engines(self) -> None:
        for name, harm in zip(cycle(WORDINGS), cycle(("killed", "frozen", "frozen, then killed", "drained"))):
            await asyncio.sleep(CALM)
            engine = self._engines[name]
            engine.signal({"killed": signal.SIGKILL, "drained": signal.SIGTERM}.get(harm, signal.SIGSTOP))
            await asyncio.sleep(OUTAGE)
            if harm == "frozen":
                engine.signal(signal.SIGCONT)
            else:
                engine.signal(signal.SIGKILL)
                await asyncio.to_thread(engine.process.wait)
                engine = self._engines[name] = self._start_engine(name, self._addresses[name])
                await asyncio.to_thread(engine.wait_for, "listening")
            back = time.monotonic()
            self._voted[name].clear()
            await self._voted[name].wait()
            self.tally.returns.append(time.monotonic() - back)
            self.tally.events[harm] += 1

    async def _reload_often(self) -> None:
        for is_sound in cycle((True, True, False)):
            await asyncio.sleep(1.7)
            path = self._write_config()
            if not is_sound:
                path.write_text("[engines.broken")
            self._combiner.signal(signal.SIGHUP)
            self.tally.events["reloaded" if is_sound else "given a bad file"] += 1

    def _start_engine(self, name: str, address: str) -> ServerProcess:
        engine = {"kind": "replay", "source": "source", "output": name}
        config = write_config(self._scratch / f"{name}.toml", {"engines": {name: engine}})
        return self._running.enter_context(ServerProcess.serve(config, listen=address))

    def _write_config(self) -> Path:
        """Every other reload changes the engines' tables, so that their connections are made anew."""
        timeout = 10 + self.tally.events["reloaded"] // 2
        engines = {
            name: {"kind": "grpc", "address": address, "timeout": timeout}
            for name, address in self._addresses.items()
        }
        tables = {"engines": engines, "combinations": {"best": {"engines": list(engines), "quorum": 2}}}
        return write_config(self._scratch / "plait.toml", tables)


async def main(requests: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        tally = await Trial(Path(scratch), running, requests).run()
    print(
        f"answered {tally.answered}, failed {dict(tally.failures) or 0}, another's answer {tally.strangers}"
    )
    print(f"slowest call {tally.slowest:.2f} s of {DEADLINE} s; events {dict(tally.events)}")
    print("engines back after", *(f"{seconds:.2f}" for seconds in tally.returns), "s")
    print("memory", *(f"{megabytes:.1f}" for megabytes in tally.megabytes), "MiB")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 20_000))
