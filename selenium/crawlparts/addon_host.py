"""Finds the addons folder, whose host then runs the add-ons."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from .script import script

MARK = "addons/_core/catalogue.py"  # which earlier versions, and folders of other projects, lack


def load_addons(
    names: list[str], parser: argparse.ArgumentParser, flags: Sequence[str] = ()
) -> Any:
    """Return the host that runs the named add-ons, and those that the flags belong to. Or None."""
    own_flags = set(vars(parser)["_option_string_actions"]) - {"-h", "--help"}
    if not names and own_flags.issuperset(flags):
        return None
    if entry := addons_entry():
        return entry.load(names, parser, flags)
    if names:
        parser.error(where_to_copy())
    return None


def where_to_copy() -> str:
    here = Path(script.__file__).resolve().parent
    return f"add-ons need the project's addons folder, 1.2 or later: copy it into {here}"


def addons_entry() -> Any:
    """Import the addons folder that is beside this script, or one above it, if there is one."""
    here = Path(script.__file__).resolve().parent
    folders = [str(path) for path in (here, here.parent) if (path / MARK).exists()]
    if not folders:
        return None
    if sys.path[:1] != folders[:1]:  # another script may have put its own folder ahead
        sys.path[:] = [folders[0], *(path for path in sys.path if path != folders[0])]
    sys.modules["crawl"] = script.module  # add-ons import this script by that name
    return import_module("addons._host")
