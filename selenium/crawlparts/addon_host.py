"""Finds the addons folder, whose host then runs the add-ons."""

import argparse
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from .script import script


def load_addons(names: list[str], parser: argparse.ArgumentParser) -> Any:
    """Return the host that runs these add-ons."""
    if not (entry := addons_entry()):
        here = Path(script.__file__).resolve().parent
        parser.error(f"add-ons need the project's addons folder, 1.1 or later: copy it into {here}")
    return entry.load(names, parser)


def addons_entry() -> Any:
    """Import the addons folder that is beside this script, or one above it, if there is one."""
    here = Path(script.__file__).resolve().parent
    folders = [str(path) for path in (here, here.parent) if (path / "addons/_core").is_dir()]
    if not folders:
        return None
    if sys.path[:1] != folders[:1]:  # another script may have put its own folder ahead
        sys.path[:] = [folders[0], *(path for path in sys.path if path != folders[0])]
    sys.modules["crawl"] = script.module  # add-ons import this script by that name
    return import_module("addons._host")
