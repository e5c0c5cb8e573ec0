"""scripts/demo installs the add-ons' requirements only for a run that loads an add-on."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.mark.parametrize(
    ("arguments", "loads_an_addon"),
    [
        ("", False),
        ("asyncio --workers 1 --max-pages=3", False),
        ("--with polite", True),
        ("--quiet --download pdf", True),
        ("asyncio --watch=data", True),
    ],
)
def test_what_the_demo_installs(tmp_path, arguments, loads_an_addon):
    for folder in ("scripts", "threadpool", "asyncio"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    programs = tmp_path / ".venv-demo/bin"
    programs.mkdir(parents=True)
    for name in ("pip", "python"):  # they print their arguments, and download nothing
        (programs / name).write_text('#!/bin/sh\necho "$@"\n')
        (programs / name).chmod(0o755)

    command = [tmp_path / "scripts/demo", *arguments.split()]
    run = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)

    assert "pip install" in run.stderr
    assert ("addons/requirements.txt" in run.stderr) == loads_an_addon
