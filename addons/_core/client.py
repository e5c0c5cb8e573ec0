"""The one client for the add-ons' own requests. It repeats them as a page's would be."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from addons import Download
from addons._core.sending import Sender, collect, settle
from addons._lib import robots_txt
from addons._lib.retrying import NO_CONNECTION, PASSING_FAULTS, RetryPolicy, retry_after

if TYPE_CHECKING:
    from addons import Run

MAX_REDIRECTS = 5
# A whole crawl can depend on one robots.txt, so any fault is worth another try.
RETRIES = RetryPolicy(faults=(*PASSING_FAULTS, "tls", "unreadable"))


class Client(Sender):
    """It blocks, and several threads may use it at once. A stopped run raises Postpone."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.options, run.pacer, run.is_internal)
        self.offer, self.watchers = run.hooks.offer, run.watchers
        self.robots_files: dict[str, Download] = {}
        self.robots_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    # ---- Whole files ----

    def robots_txt(self, origin: str) -> Download:
        """Return an origin's robots.txt, which is downloaded once for all who read it."""
        with self.robots_locks[origin]:
            if origin not in self.robots_files:
                self.robots_files[origin] = self.get(f"{origin}/robots.txt", robots_txt.MAX_BYTES)
        return self.robots_files[origin]

    def get(
        self,
        url: str,
        limit: int,
        refuse: Callable[[str], str] = lambda url: "",
        referrer: str = "",
    ) -> Download:
        """Download a file of up to `limit` bytes, asking `refuse` before each request."""
        for _ in range(MAX_REDIRECTS + 1):
            if reason := refuse(url):
                return Download(url, outcome="skip", note=reason)
            file = self.get_with_retries(Download(url, referrer=referrer), limit)
            if not (url := file.redirect_target):
                return file
        file.end("error", f"more than {MAX_REDIRECTS} redirects", "redirects")
        return file

    def get_with_retries(self, file: Download, limit: int) -> Download:
        for pause in self.tries(file, RETRIES):
            if is_supplied := self.offer(file):
                file.outcome = file.outcome or "visit"
            else:
                self.request(file, partial(collect, limit), pause=pause)
            if file.status:
                self.pacer.hooks.ask("downloaded", file)
                settle(file)
            if (asked := retry_after(file)) > RETRIES.max_wait:
                return Download(file.url, outcome="error", note=f"{file.note}, for {asked:.0f} s")
            if is_supplied:
                break
        return file

    # ---- Repeating ----

    def tries(
        self, file: Download, policy: RetryPolicy | None = None, method: str = "GET"
    ) -> Iterator[float]:
        """Yield the pause before each try of a request, for as long as it should be repeated.

        Every repeat is decided here. The add-ons' rules for a page hold, and so does the caller's
        own `policy`. On another host that is the only one, so that a dead host holds nothing up.
        """
        blank, pause = vars(file).copy(), 0.0
        for tries in count(1):
            yield pause
            while method != "POST" and any(must_repeat(file) for must_repeat in self.watchers):
                vars(file).update(blank)
                yield 0
            # A POST that arrived must not arrive twice, and a failed HEAD is followed by a GET.
            if method != "GET" and file.fault not in NO_CONNECTION:
                return
            pauses = [own] if policy and (own := policy.pause(file, tries)) else []
            if not policy or self.is_internal(file.url):
                pauses += self.pacer.hooks.ask("retry", file)
            if not pauses:
                return
            pause = max(pauses)
            vars(file).update(blank)
