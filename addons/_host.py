"""The entry that scripts look for. It loads the add-ons, and builds a run that serves them."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import Any

import crawl

BOUND_TO = crawl, crawl.CrawlState, crawl.Fetcher, crawl.Page  # the add-ons subclass these


def load(names: list[str], parser: argparse.ArgumentParser, flags: Sequence[str] = ()) -> Any:
    """Return the host for the script that is now `sys.modules["crawl"]`.

    It has the named add-ons, and those that the command line's flags belong to.
    """
    script = sys.modules["crawl"]
    if (script, script.CrawlState, script.Fetcher, script.Page) != BOUND_TO:
        # The add-ons have served another script in this process, or this one before a patch.
        for name in [name for name in sys.modules if name.partition(".")[0] == "addons"]:
            del sys.modules[name]
        return importlib.import_module("addons._host").load(names, parser, flags)
    return importlib.import_module("addons._core.host").Host(names, parser, flags)


def Host(names: list[str], parser: argparse.ArgumentParser) -> Any:
    """Return the host for a script of version 1.0, which calls this name."""
    version_1_0 = importlib.import_module("addons._core.version_1_0")
    version_1_0.upgrade_script()
    return version_1_0.restricted(load(names, parser), parser)


def load_worker(modules: list[str], options: argparse.Namespace) -> Any:
    """Return the fetcher and the reader for a cluster's worker, with these add-ons applied."""
    importlib.import_module("addons._core.version_1_0").upgrade_script()
    return importlib.import_module("addons._core.host").build_worker(modules, options)


def missing_addons(flags: list[str]) -> str:
    """Return which add-ons these unknown flags need, or ""."""
    return str(importlib.import_module("addons._core.flag_owners").missing_addons(flags))
