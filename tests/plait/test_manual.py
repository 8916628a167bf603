"""The examples and tables of the pages on serving."""

import re
import subprocess
import sys
import tomllib

import pytest

from engines.apertium import ApertiumSettings
from engines.command import CommandSettings
from engines.remote import RemoteSettings
from engines.replay import ReplaySettings
from plait.config import CombinationSettings, Limits, ServerSettings, parse_config
from tests.support import ROOT


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("page", ["configuration.md", "operation.md", "engines/processes.md"])
def test_each_configuration_is_valid(page):
    for block in blocks(page, "toml"):
        parse_config({"engines": {"any": {"kind": "rules"}}} | tomllib.loads(block))


def test_each_key_is_documented():
    pages = "".join(
        (ROOT / "docs" / page).read_text() for page in ("configuration.md", "engines/processes.md")
    )
    engines = ApertiumSettings, CommandSettings, RemoteSettings, ReplaySettings
    keys = {
        key for table in (*engines, CombinationSettings, Limits, ServerSettings) for key in table.model_fields
    }
    assert [key for key in keys - {"options"} if not re.search(rf"`{key}[`.]", pages)] == []


def test_the_python_example_runs():
    (example,) = blocks("api.md", "python")
    assert subprocess.check_output([sys.executable, "-c", example], text=True).startswith(
        "La casa es roja.\n"
    )
