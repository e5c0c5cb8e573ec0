"""Puts a run together: the add-ons, the state and the fetcher."""

import argparse
import importlib
from functools import partial
from typing import Any

import crawl
from addons import Addon, Page, UsageError
from addons._core import version_1_0, version_1_1
from addons._core.facts import combined
from addons._core.fetching import paced
from addons._core.hooks import Hook, Hooks
from addons._core.loading import addons_in, load_addons
from addons._core.run import Run


class Host:
    def __init__(self, named: list[str], parser: argparse.ArgumentParser) -> None:
        self.parser = parser
        version_1_1.upgrade()
        try:
            self.hooks = Hooks(load_addons(named))
        except UsageError as error:
            parser.error(str(error))
        for options in self.hooks.users["options"]:
            options(parser.add_argument_group(f"add-on {options.addon}"))

    def build(self, options: argparse.Namespace) -> tuple[Run, Any]:
        """Return what the script uses as its CrawlState and its Fetcher."""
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
