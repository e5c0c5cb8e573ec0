"""Loads the add-ons that were named, and builds the state and the fetcher that serve them."""

import argparse
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import crawl
from addons import Addon, UsageError
from addons._hooks import Hooks, fail
from addons._run import Run

FOLDER = Path(__file__).parent
BUNDLES = {"polite": ["robots", "throttle", "retry"]}
PIP_NAMES = dict.fromkeys(["cloudpickle", "dask", "distributed"], '"dask[distributed]"') | {
    "ada_url": "ada-url"
}


class Host:
    def __init__(self, named: list[str], parser: argparse.ArgumentParser) -> None:
        self.parser = parser
        words = [word.strip() for words in named for word in words.split(",") if word.strip()]
        self.addons: dict[str, Addon] = {}
        for name in dict.fromkeys(name for word in words for name in BUNDLES.get(word, [word])):
            try:
                self.add(self.load(name))
            except UsageError as error:
                parser.error(str(error))
            except ModuleNotFoundError as error:
                package = (error.name or "").partition(".")[0]
                parser.error(f"add-on {name} needs: pip install {PIP_NAMES.get(package, package)}")
            except Exception as error:
                fail(Path(name).stem, error)
        self.hooks = Hooks(self.addons)
        for name, options in self.hooks.users["options"]:
            self.hooks.call(name, options, parser.add_argument_group(f"add-on {name}"))

    def load(self, name: str) -> ModuleType:
        if name.endswith(".py"):
            return load_file(Path(name))
        known = sorted([*BUNDLES, *(path.stem for path in FOLDER.glob("[!_]*.py"))])
        if name not in known:
            raise UsageError(f"no add-on {name!r}: give a .py file, or one of {', '.join(known)}")
        return importlib.import_module(f"addons.{name}")

    def add(self, module: ModuleType) -> None:
        name = Path(module.__file__ or "").stem
        for addon in addons_in(module):
            while name in self.addons:
                name += "+"
            self.addons[name] = addon

    def build(self, options: argparse.Namespace) -> tuple[Run, Any]:
        run = Run(options, self.addons, self.hooks)
        for addon in self.addons.values():
            addon.args, addon.run = options, run
        try:
            self.hooks.ask("setup")
        except UsageError as error:
            self.parser.error(str(error))
        fetcher = run.fetcher = run.parts.get("fetcher", crawl.Fetcher)(options)
        self.hooks.equip(fetcher)
        run.pacer.wrap(fetcher)
        return run, fetcher


def load_file(path: Path) -> ModuleType:
    if path.resolve().parent == FOLDER.resolve() and path.is_file():
        return importlib.import_module(f"addons.{path.stem}")
    # The prefix keeps a file such as html.py from hiding the module of that name.
    spec = importlib.util.spec_from_file_location(f"addon_{path.stem}", path)
    if not (path.is_file() and spec and spec.loader):
        raise UsageError(f"no add-on file {path}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def addons_in(module: ModuleType) -> list[Addon]:
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    own = [
        kind for kind in classes if issubclass(kind, Addon) and kind.__module__ == module.__name__
    ]
    if not own:
        raise UsageError(f"{module.__file__} defines no subclass of addons.Addon")
    return [kind() for kind in own]
