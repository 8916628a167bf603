import os
from importlib.metadata import version

from plait.cli.main import COMMANDS
from tests.support import plait


def test_the_overview_lists_every_command_without_importing_a_heavy_library():
    done = plait("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert imported & {"typer", "numpy", "grpc", "pydantic"} == {"typer"}


def test_the_version_is_the_installed_one():
    assert plait("--version").stdout == f"plait {version('plait')}\n"


def test_a_mistyped_command_gets_the_nearest_one():
    assert "Did you mean 'train'? See 'plait --help'." in plait("trian", status=2).stderr
