"""The state of a crawl that has add-ons: CrawlState, with a hook at each step.

Its layers are `base`, `queueing` and `recording`. This file adds its start, its end and services.
"""

# mypy: disable-error-code="safe-super"

from __future__ import annotations

import re
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from addons import Page, Postpone, UsageError
from addons._core.ending import end_run, load_finished
from addons._core.run.recording import Recording
from addons._core.store import UNDER_WAY
from crawlparts.console import say
from crawlparts.urls import url_of

if TYPE_CHECKING:
    from addons._core.client import Client
    from addons._core.results import Results


class Run(Recording):
    # ---- For add-ons to call ----

    @cached_property
    def results(self) -> Results:  # type: ignore[override]
        from addons._core.results import Results  # a run that keeps none starts sooner without it

        return Results(self)

    def stop(self, reason: str, at_once: bool = False) -> None:
        """Make no more requests. With `at_once`, leave those in flight pending too."""
        self.pacer.stop(reason)
        if at_once:
            self.signals.end_run()

    def clock(self) -> float:
        """Return the time by which requests are paced, in seconds."""
        return self.pacer.clock()

    def gap(self, page: Page) -> float:
        """Return the gap that the add-ons ask for, between them, before a request."""
        return self.pacer.gap(page)

    def retry_pause(self, page: Page) -> float | None:
        """Return in how many seconds the add-ons would repeat a request, or None."""
        return max(self.hooks.ask("retry", page), default=None)

    def say(self, text: str, label: str = "") -> None:
        """Print a line on standard output, unless Python is running the crawl."""
        if not self.from_python:
            say(text, label)

    def replace(self, part: str, replacement: Any) -> None:
        """Supply a part that only one add-on can: "fetcher", "order" or "scrape"."""
        if part in self.parts:
            rivals = (
                re.sub(r"^addons\.|^addon_|\..*", "", rival.__module__)
                for rival in (self.parts[part], replacement)
            )
            raise UsageError(f"add-ons {' and '.join(rivals)} both replace the {part}")
        self.parts[part] = replacement

    def open_client(self) -> Client:
        """Return the client for the add-ons' own requests."""
        from addons._core.client import Client  # a Chrome template may have no httpx

        if not self.client:
            self.client = Client(self)
            if self.fetcher:
                self.connect_client(self.client)
        return self.client

    def connect_client(self, client: Client) -> None:
        """Set the client's session up, unless that is the fetcher's, which equip() sees to."""
        theirs = getattr(self.fetcher, "session", None)
        if client.session is not theirs:
            if isinstance(theirs, type(client.session)):  # the client's was in use before it
                client.session.cookies = theirs.cookies
                client.session.cookie_lock = theirs.cookie_lock
            self.hooks.ask("configure", client.session)

    # ---- Starting ----

    def go_ahead(self) -> None:
        """Give the add-ons a last chance to refuse the run, with UsageError."""
        for check in self.last_checks:
            check()
        if self.store:
            self.store.accept()

    def start(self) -> None:
        self.signals.install()
        try:
            with suppress(Postpone):  # it is raised again for each URL, which then stays pending
                self.prepare(self.options.start_url)
        finally:
            with self.transaction():
                self.hooks.ask("restore")
                if self.store:
                    self.store.put(*UNDER_WAY, True)
                self.start_page.url = ""
                if not self.skips_start_url:
                    self.start_page.url = self.rewrite(self.options.start_url)
                    super().start()
        for seeds in self.hooks.ask("start"):
            for seed in seeds:
                url = self.reader.resolve(seed, self.options.start_url)
                if self.reader.is_crawlable(url):
                    self.add(url, 1, "")
        self.save()

    def resume(self) -> None:
        """Take up the stored crawl. Flags and rules may have changed, so URLs are judged anew."""
        store = self.open_store()
        load_finished(self, store)
        for page in store.pages("url, referrer") if self.hooks.users["queued"] else []:
            self.newest_link = {url_of(page["url"]): page["referrer"]}
            self.hooks.ask("queued", url_of(page["url"]))
        self.revisits = {url: n for url, n in store.findings("revisits") if url in self.visited}
        for url, depth, referrer, meta in store.take_unfinished():
            self.consider(url := self.rewrite(url), depth, referrer)
            if meta is not None:
                self.keep_meta(url, meta)
        self.save(commit=False)  # so that other add-ons' restore() finds these URLs

    # ---- Ending ----

    def after_last_page(self) -> None:
        self.hooks.ask("after_last_page")

    def end_requests(self) -> None:
        """Break off the add-ons' requests, and let no waiting one go."""
        self.signals.installed, self.pacer.closed = False, True
        if self.client:
            self.client.close()

    def finish(self, why_stopped: str) -> int:
        return end_run(self, why_stopped, print_summary=super().finish)

    def close(self) -> None:
        self.end_requests()
        self.held.close()
        self.held_to_the_end.close()
        if self.store:
            self.store.close()
