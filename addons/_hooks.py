"""Calls the add-ons' hooks."""

import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import crawl
from addons import Addon, Page, Postpone, UsageError

MAY_RAISE = {"setup": UsageError, "prepare": Postpone, "hold": Postpone}


class Hooks:
    def __init__(self, addons: dict[str, Addon]) -> None:
        self.lock = threading.RLock()
        # For each hook, the add-ons that override it: the others cost nothing.
        self.users: dict[str, list[tuple[str, Callable[..., Any]]]] = {
            hook: [
                (name, getattr(addon, hook))
                for name, addon in addons.items()
                if getattr(type(addon), hook) is not default
            ]
            for hook, default in vars(Addon).items()
            if callable(default) and not hook.startswith("_")
        }

    def ask(self, hook: str, *arguments: object) -> list[Any]:
        """Call a hook on every add-on, and return the answers that are not None."""
        answers = []
        for name, method in self.users[hook]:
            if (answer := self.call(name, method, *arguments)) is not None:
                answers.append(answer)
        return answers

    def call(self, name: str, method: Callable[..., Any], *arguments: object) -> Any:
        with self.lock:
            try:
                answer = method(*arguments)
                return list(answer) if isinstance(answer, Iterator) else answer
            except Exception as error:
                if isinstance(error, MAY_RAISE.get(method.__name__, ())):
                    raise
                fail(name, error)

    def equip(self, fetcher: Any) -> None:
        """Apply the hooks that belong in the process that fetches."""
        if hasattr(fetcher, "session"):
            self.ask("configure", fetcher.session)
        self.ask("equip", fetcher)
        if self.users["scrape"]:
            own_scrape = crawl.scrape

            def scrape(page: Page) -> None:
                self.ask("scrape", page)
                own_scrape(page)

            crawl.scrape = scrape


def fail(name: str, error: Exception) -> NoReturn:
    """Stop the run. To go on without an add-on's rule could fetch what it forbids."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).stem == name]
    where = f" at line {lines[-1]}" if lines else ""
    sys.exit(f"Add-on {name} failed{where}: {crawl.describe(error)}")
