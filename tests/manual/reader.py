"""Someone who follows a page: runs its examples in turn, in one folder, on servers of their own."""

import multiprocessing
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import plait
from benchmarks.servers import PLAIT, ServerProcess
from plait.cli.main import main
from plait.kinds import STRATEGIES
from tests.manual.inputs import KEYS
from tests.support import program

GRPC, HTTP, FREE_PORT = "127.0.0.1:50051", "127.0.0.1:5000", "127.0.0.1:0"
STAND_INS = {
    r"--to de\b": "--to es",
    r"\.de\b": ".es",
    "--from zh --to en": "--from en --to es",
    r"train\.zh --target train\.en": "train.en --target train.es",
    "'的'": "the",
    "'在'": "today",
    "--workers 0": "--workers 1",
    r"(record .*) -o tune": r"\1 -o recorded",
    "(train parser .*)": r"\1 --tokenizer 'epochs=1;dimension=16;segment_size=10' --parser hidden_layer=10",
}
"""The inputs are all English and Spanish, and nothing here may take long."""

# Forking a process that has the imports halves the cost of the examples.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        *(f"plait.cli.{name}" for name in ("check", "compare", "translate", "tune", "train.treelet")),
        *(path.partition(":")[0] for path in STRATEGIES.values()),
        *("engines.phrase.engine", "plait.client", "plait.local", "sacrebleu", __name__),
    ]
)


class Reader(ExitStack):
    def __init__(self, folder, cache):
        super().__init__()
        self._folder = folder
        self._variables = KEYS | {"XDG_CACHE_HOME": str(cache)}
        self._server = None

    def type(self, words):
        """Run a `plait` or `curl` command, and return what it prints."""
        line = shlex.join(words)
        for documented, stand_in in STAND_INS.items():
            line = re.sub(documented, stand_in, line)
        if words[:2] == ["plait", "serve"]:
            return self._serve(shlex.split(line)[2:])
        name, *arguments = shlex.split(self._readdressed(line))
        if name == "curl":
            return subprocess.check_output([program(name), "--fail", "--noproxy", "*", *arguments], text=True)
        return self._run(_plait, arguments)

    def run_python(self, code):
        return self._run(_python, self._readdressed(code))

    def _serve(self, options):
        on_loopback = ["--listen", FREE_PORT, "--http", FREE_PORT]
        command = ["env", "-C", self._folder, *PLAIT, "serve", *options, *on_loopback]
        self._server = self.enter_context(ServerProcess(command, self._variables))
        return self._server.address

    def _readdressed(self, text):
        if not self._server and re.search(r"--server|with plait\.Client", text):
            self._serve(["--config", "plait.toml"])
        if not self._server:
            assert HTTP not in text, "the example calls a server that its page has not started"
            return text
        addresses = {GRPC: self._server.address, HTTP: self._server.http}
        return re.sub(r"127\.0\.0\.1:\d+", lambda found: addresses[found[0]], text)

    def _run(self, work, argument):
        process = _PROCESSES.Process(target=_inside, args=(self._folder, self._variables, work, argument))
        process.start()
        self.callback(process.kill)
        process.join()
        output, errors = ((self._folder / name).read_text(encoding="utf-8") for name in ("stdout", "stderr"))
        assert process.exitcode == 0, f"{argument}\n{errors}"
        return output


def _inside(folder, variables, work, argument):
    os.chdir(folder)
    os.environ.update(variables)
    for number, name in enumerate(("stdout", "stderr"), 1):
        with Path(name).open("wb") as stream:
            os.dup2(stream.fileno(), number)
    work(argument)


def _plait(arguments):
    if arguments[-2:-1] == ["<"]:
        *arguments, _, name = arguments
        os.dup2(os.open(name, os.O_RDONLY), sys.stdin.fileno())
    sys.argv = ["plait", *arguments]
    main()


def _python(code):
    exec(code, {"plait": plait, "key": KEYS["PLAIT_API_KEY"]})
