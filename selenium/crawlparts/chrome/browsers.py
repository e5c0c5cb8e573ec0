"""The Chromes of one run."""

import argparse
import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Condition, Lock, Thread

from selenium.webdriver import Remote

from ..console import warn
from ..page import Page
from .drivers import download_driver
from .faults import explain, fault_of
from .process import Chrome
from .settings import allowlist, chrome_options
from .waiting import Patience

START_SECONDS = 60
FIRST_TRY_SECONDS = 10  # chromedriver notices that Chrome has died only when this time is up
QUEUE_SECONDS = 360  # longer than a Grid queues a request, lest it start a session for nobody


class Browsers:
    """Lends out the first Chrome that is idle or new. Several threads may use it at once."""

    def __init__(self, options: argparse.Namespace, load: Callable[[Remote, Page], None]) -> None:
        self.options = options
        self.loader = self.plain_loader = load  # add-ons may wrap the first
        self.allowed = allowlist(options.start_url)  # where Chrome may navigate
        self.on_start: list[Callable[[Remote], None]] = []  # for add-ons
        self.capabilities: dict[str, object] = {}  # likewise
        named = options.driver or os.environ.get("SE_CHROMEDRIVER")
        self.driver_path: str | None = named or shutil.which("chromedriver")
        self.may_download = not (options.driver or options.remote)
        self.download_lock = Lock()
        self.patience = Patience(options.timeout)
        self.changed = Condition()  # it guards all that follows
        self.alive: set[Chrome] = set()
        self.idle: list[Chrome] = []
        self.starting: list[float] = []  # when each unfinished start began
        self.start_seconds = 0.0  # how long the first one took, once it has worked
        self.borrowers = 0  # who are waiting
        self.limit = sys.maxsize  # how many Chromes a remote endpoint will give
        self.has_warned = False
        self.failure = ""  # why no more are lent

    def borrow(self, html_types: list[str]) -> Chrome:
        with self.changed:
            self.borrowers += 1
            while not (self.idle or self.failure):
                if len(self.starting) < self.borrowers and len(self.alive) < self.limit:
                    self.starting.append(began := time.monotonic())
                    # In another thread, where Ctrl-C cannot cut a start in half.
                    Thread(target=self.supply, args=(html_types, began), daemon=True).start()
                self.changed.wait(1)
            self.borrowers -= 1
            if self.failure:
                sys.exit(self.failure)
            self.warn_of_shortage()
            return self.idle.pop()

    def give_back(self, chrome: Chrome, keep: bool) -> None:
        if not keep:
            chrome.close()
        with self.changed:
            if keep:
                self.idle.append(chrome)
            else:
                self.alive.discard(chrome)
            self.changed.notify()

    def supply(self, html_types: list[str], began: float) -> None:
        """Add a Chrome to the idle ones. If a Grid has no more, go on with those that it gave."""
        had_others = bool(self.alive)
        try:
            chrome, failure = self.launch(html_types), ""
        except SystemExit as stop:
            chrome, failure = None, str(stop.code)
        with self.changed:
            self.starting.remove(began)
            if chrome:
                self.idle.append(chrome)
                self.start_seconds = self.start_seconds or time.monotonic() - began
            elif self.options.remote and (had_others or self.alive):
                self.limit = max(len(self.alive), 1)
            else:
                self.failure = failure
            self.changed.notify_all()

    def warn_of_shortage(self) -> None:
        """A full Grid queues a request, so a start that is long overdue tells of it too."""
        waited = time.monotonic() - min(self.starting, default=time.monotonic())
        is_short = self.limit < self.options.workers or waited > max(3 * self.start_seconds, 5)
        if is_short and self.options.remote and not self.has_warned:
            self.has_warned = True
            count = max(len(self.alive) - len(self.starting), 1)
            warn(
                f"Warning: --remote has given only {count} of the {self.options.workers} sessions"
                " that --workers asks for. The crawl goes on with those."
            )

    def launch(self, html_types: list[str], tries: int = 2) -> Chrome:
        """Start a Chrome, or else exit and say why."""
        chrome, path = Chrome(html_types), self.driver_path
        self.alive.add(chrome)
        is_first_try = tries > 1 and not (self.start_seconds or self.options.remote)
        try:
            if not self.failure:
                settings = chrome_options(self.options, self.allowed)
                settings.capabilities.update(self.capabilities)
                if is_first_try:
                    settings.experimental_options["browserStartupTimeout"] = (
                        FIRST_TRY_SECONDS * 1000
                    )
                may_queue = self.options.remote and len(self.alive) > 1
                seconds = QUEUE_SECONDS if may_queue else START_SECONDS
                chrome.start(path, self.options, settings, seconds)
                for prepare in self.on_start:
                    prepare(chrome.driver)
            return chrome
        except Exception as error:
            self.give_back(chrome, keep=False)
            cause, is_late = explain(error), fault_of(error) == "timeout"
        was_only_slow = is_first_try and "Timed out" in cause and "exited" not in cause
        has_crashed = self.start_seconds and tries > 1 and not is_late  # though another has started
        if was_only_slow or has_crashed:
            return self.launch(html_types, tries - 1)
        with self.download_lock:
            # With no chromedriver that runs, or one for another Chrome, download one. Once.
            if self.may_download and (not chrome.address or "only supports" in cause):
                self.may_download = False
                self.driver_path = download_driver()
        if self.driver_path != path:
            return self.launch(html_types)
        advice = "Check --browser and --driver. In a container, try --chrome-arg=--no-sandbox."
        if self.options.remote:
            advice = f"Check --remote, and that it has a free session. {'' if is_late else advice}"
        sys.exit(f"Failed to start Chrome: {cause}. {advice}".strip())

    def close(self) -> None:
        with self.changed:
            self.failure = "The crawl has ended."
            self.changed.notify_all()
        closers = [Thread(target=chrome.close, daemon=True) for chrome in list(self.alive)]
        deadline = time.monotonic() + 10  # a remote endpoint may never answer
        with suppress(RuntimeError):  # no thread can start while Python shuts down
            for closer in closers:
                closer.start()
            for closer in closers:
                closer.join(deadline - time.monotonic())
