"""Puts a run together: the add-ons, the state and the fetcher."""

import argparse
import importlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import crawl
from addons import Addon, Page, UsageError
from addons._core import version_1_0, version_1_1
from addons._core.catalogue import overview
from addons._core.facts import combined
from addons._core.fetching import paced
from addons._core.flag_owners import sole_owners
from addons._core.hooks import Hook, Hooks
from addons._core.loading import addons_in, is_shipped, load_addons
from addons._core.run import Run
from addons._lib.flags import Usual, add_unless_taken


class Host:
    def __init__(
        self, named: list[str], parser: argparse.ArgumentParser, flags: Sequence[str] = ()
    ) -> None:
        self.parser = parser
        version_1_1.upgrade()
        parser.epilog, parser.formatter_class = overview(), argparse.RawDescriptionHelpFormatter
        addons = self.load(named, {})
        taken = vars(parser)["_option_string_actions"]
        addons |= self.load(sole_owners(flag for flag in flags if flag not in taken), addons)
        self.hooks = Hooks(addons)
        text = "write all results, the state and the cache under this folder"
        add_unless_taken(parser, "--into", dest="into_folder", type=Path, metavar="DIR", help=text)

    def load(self, names: list[str], loaded: dict[str, Addon]) -> dict[str, Addon]:
        """Load add-ons and add their flags. A user's own go first, and so keep their names."""
        try:
            addons = load_addons(names, taken=loaded)
        except UsageError as error:
            self.parser.error(str(error))
        hooks = Hooks(addons).users["options"]
        for options in sorted(hooks, key=lambda hook: is_shipped(addons[hook.addon])):
            on_conflict = "error" if is_shipped(addons[options.addon]) else "resolve"
            title = f"add-on {options.addon}"
            options(self.parser.add_argument_group(title, conflict_handler=on_conflict))
        return addons

    def build(self, options: argparse.Namespace) -> tuple[Run, Any]:
        """Return what the script uses as its CrawlState and its Fetcher."""
        self.place_outputs(options)
        addons = self.hooks.addons.values()
        for addon in addons:
            addon.args = options
        declared = [version_1_0.facts_in(options), *(addon.declared_facts for addon in addons)]
        run = Run(options, self.hooks, combined(declared))
        for addon in addons:
            addon.run, addon.reader = run, run.reader
        try:
            with version_1_0.allowances(run.reader) as fetchers:
                self.hooks.ask("setup")
                run.fetcher = run.parts.get("fetcher", crawl.Fetcher)(options)
                fetchers.append(run.fetcher)
                equip(self.hooks, run.fetcher, run.reader)
            if run.client:
                run.client.join(run.fetcher)
            run.go_ahead()
        except BaseException as error:
            run.close()  # or a program that tries again would find the state file in use
            if isinstance(error, UsageError):
                self.parser.error(str(error))
            raise
        run.reader.inspectors += run.hooks.users["downloaded"]
        return run, paced(run)

    def place_outputs(self, options: argparse.Namespace) -> None:
        """Turn each path that was left at its default into the usual one, or one under --into."""
        into = options.into_folder
        usual = {name: value for name, value in vars(options).items() if isinstance(value, Usual)}
        vars(options).update({name: value.path(into) for name, value in usual.items()})
        if into and not usual:
            crawl.warn("Warning: nothing is written --into that folder. Add --with export, say.")
        try:
            if into and usual:
                into.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self.parser.error(f"cannot write to {into}: {error.strerror}")


def build_worker(modules: list[str], options: argparse.Namespace) -> tuple[Any, "crawl.Reader"]:
    """Return the fetcher and the reader for a process that only fetches, as in a cluster."""
    reader, addons = crawl.CrawlState(options).reader, dict[str, Addon]()
    for name in modules:
        for addon in addons_in(importlib.import_module(name)):
            addon.args, addon.reader = options, reader
            addons[f"{name} {len(addons)}"] = addon
    with version_1_0.allowances(reader) as fetchers:
        fetchers.append(fetcher := crawl.Fetcher(options))
        equip(Hooks(addons), fetcher, reader)
    return fetcher, reader


def equip(hooks: Hooks, fetcher: Any, reader: "crawl.Reader") -> None:
    """Apply the hooks that belong in the process that fetches."""
    if session := getattr(fetcher, "session", None):  # a replaced fetcher need not have one
        hooks.ask("configure", session)
    hooks.ask("equip", fetcher)
    reader.link_finders += [partial(resolved_links, hook) for hook in hooks.users["more_links"]]
    reader.scrapers += hooks.users["scrape"]


def resolved_links(hook: Hook, page: Page) -> list[str]:
    return [url for url in map(page.resolve, hook(page) or []) if url]
