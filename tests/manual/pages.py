"""The pages of the manual, and the code in them."""

import re
import shlex
import textwrap
import tomllib

from tests.support import ROOT

PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in (*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md")))
]
_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return _BLOCK.sub("", text_of(page))


def blocks(page, language):
    return [textwrap.dedent(code) for tag, code in _BLOCK.findall(text_of(page)) if tag == language]


def configurations(page):
    """The TOML blocks, except those that belong in a package's pyproject.toml."""
    return [tables for tables in map(tomllib.loads, blocks(page, "toml")) if "project" not in tables]


def inline_code(page):
    return re.findall(r"`([^`]+)`", prose(page))


def commands(page):
    """The words of each shell command, without the variables that it sets first or a closing `&`."""
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    prompted = re.findall(r"(?m)^\$ (.*)", "".join(blocks(page, "console")))
    lines = (re.sub(r"^(\w+=\S+ +)+|&$", "", line) for line in (*script.splitlines(), *prompted))
    found = (shlex.split(line.replace(".venv/bin/", ""), comments=True) for line in lines)
    return [words for words in found if words]
