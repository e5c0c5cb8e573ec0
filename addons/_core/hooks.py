"""Calls the add-ons' hooks."""

import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from addons import Addon, Page, Postpone, UsageError
from crawlparts.console import describe

HOOKS = [name for name, value in vars(Addon).items() if callable(value) and name[0] != "_"]
MAY_RAISE = {
    "setup": UsageError, "prepare": Postpone, "hold": Postpone,
    "more_links": MemoryError, "scrape": MemoryError,  # a huge page then fails, and no other
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Hook:
    """One add-on's method. Calling this calls it, and stops the run if it raises."""

    addon: str
    name: str
    method: Callable[..., Any]
    lock: AbstractContextManager[Any]

    def __call__(self, *arguments: object) -> Any:
        with self.lock:
            try:
                answer = self.method(*arguments)
                return list(answer) if hasattr(answer, "__next__") else answer
            except MAY_RAISE.get(self.name, ()):
                raise
            except Exception as error:
                fail(self.addon, error)


class Hooks:
    def __init__(self, addons: dict[str, Addon]) -> None:
        self.addons = addons
        self.lock = threading.RLock()
        # For each hook, the add-ons that override it: the others cost nothing.
        self.users: dict[str, list[Hook]] = {name: [] for name in HOOKS}
        for label, addon in addons.items():
            self.attach(label, addon)

    def attach(self, label: str, addon: Addon) -> None:
        for name in (name for name in HOOKS if overrides(addon, name)):
            lock = self.lock if needs_lock(addon, name) else nullcontext()
            self.users[name].append(Hook(label, name, getattr(addon, name), lock))

    def ask(self, name: str, *arguments: object) -> list[Any]:
        """Call a hook on every add-on, and return the answers that are not None."""
        if not (users := self.users[name]):
            return []
        return [answer for hook in users if (answer := hook(*arguments)) is not None]

    def slow_work(self, name: str, subject: object) -> Iterator[Callable[[], None]]:
        """Call a hook that returns work, and yield that work, to be done outside the lock."""
        for hook in self.users[name]:
            if work := hook(subject):
                yield partial(do_work, hook.addon, work)

    def offer(self, page: Page) -> bool:
        """Let the add-ons answer a request in the server's place. Return whether one did."""
        for respond in self.users["respond"]:
            respond(page)
            if page.status or page.outcome:
                return True
        return False


def overrides(addon: Addon, hook: str) -> bool:
    method = getattr(type(addon), hook)
    return callable(method) and method is not getattr(Addon, hook)


def needs_lock(addon: Addon, hook: str) -> bool:
    if hook in ("scrape", "more_links"):
        return not addon.parallel_scrape
    return hook != "after_last_page"  # that waits for threads whose requests call hooks


def do_work(addon: str, work: Callable[[], object]) -> None:
    try:
        work()
    except Postpone:
        raise
    except Exception as error:
        fail(addon, error)


def fail(addon: str, error: Exception) -> NoReturn:
    """Stop the run. To go on without an add-on's rule could fetch what it forbids."""
    lines = [
        frame.lineno
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename.removesuffix("__init__.py")).stem == addon
    ]
    where = f" at line {lines[-1]}" if lines else ""
    sys.exit(f"Add-on {addon} failed{where}: {describe(error)}")
