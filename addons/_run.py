"""The state of a crawl that has add-ons: CrawlState, with a hook at each step."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import crawl
from addons import Addon, Page, Postpone, UsageError
from addons._hooks import Hooks, fail
from addons._pacer import Pacer
from addons._signals import Signals
from addons._store import Store


class Run(crawl.CrawlState):
    def __init__(self, options: argparse.Namespace, addons: dict[str, Addon], hooks: Hooks) -> None:
        super().__init__(options)
        self.addons, self.hooks = addons, hooks
        self.has_chrome = hasattr(crawl, "Chrome")
        self.pacer = Pacer(self)
        self.signals = Signals()
        self.state_file: Path | None = getattr(options, "state_file", None)
        self.store: Store | None = None  # only if an add-on opens it
        self.fetcher: Any = None  # set once every add-on's setup() has run
        self.parts: dict[str, Any] = {}
        self.requests = 0
        self.exit_code = 0
        self.stopped = ""  # why no more requests are made
        self.postponed: dict[str, Page] = {}
        self.reported: list[Page] = []  # the lines of the page that is being recorded
        self.landing = ""  # where that page's redirects ended

    # ---- For add-ons to call ----

    def stop(self, reason: str, at_once: bool = False) -> None:
        """Make no more requests. With `at_once`, leave those in flight pending too."""
        self.stopped = self.stopped or reason
        if at_once:
            self.signals.end_run()

    def replace(self, part: str, replacement: Any) -> None:
        """Supply a part that only one add-on can: "fetcher" or "order"."""
        if part in self.parts:
            rivals = (
                rival.__module__.rpartition(".")[2] for rival in (self.parts[part], replacement)
            )
            raise UsageError(f"add-ons {' and '.join(rivals)} both replace the {part}")
        self.parts[part] = replacement

    # ---- CrawlState's steps ----

    def start(self) -> None:
        self.signals.install()
        try:
            self.pacer.prepare_now(self.options.start_url)
        except Postpone:
            pass  # it is raised again for each URL, which then stays pending
        finally:
            with self.signals.deferred():
                self.hooks.ask("restore")
                self.start_page.url = self.rewrite(self.options.start_url)
                super().start()
                self.save()
        for seeds in self.hooks.ask("start"):
            for seed in seeds:
                if crawl.is_crawlable(url := crawl.resolve(seed, self.options.start_url)):
                    self.add(url, 1, "")
        self.save()

    def is_internal(self, url: str) -> bool:
        return super().is_internal(url) or any(self.hooks.ask("owns", url))

    def refuse(self, url: str, depth: int) -> str:
        return super().refuse(url, depth) or self.objection(url, depth)

    def objection(self, url: str, depth: int) -> str:
        """Return the add-ons' reason against a URL: the same in any order of loading."""
        return min((str(why) for why in self.hooks.ask("reject", url, depth) if why), default="")

    def rewrite(self, url: str) -> str:
        for name, rewrite in self.hooks.users["rewrite"]:
            if (new := self.hooks.call(name, rewrite, url)) != url:
                url = crawl.resolve(str(new))
                if not url:
                    fail(name, ValueError(f"rewrite() returned {new!r}, which is no URL"))
        return url

    def add(self, url: str, depth: int, referrer: str) -> None:
        if url in self.visited or url in self.queue or url in self.external:
            return  # most links end here, without the cost of a hook
        if url != self.landing:
            url = self.rewrite(url)
        if url in self.visited or url in self.queue or url in self.running or url in self.postponed:
            return
        known = url in self.rejected or url in self.external
        super().add(url, depth, referrer)
        if url in self.queue:
            self.hooks.ask("queued", url)
        if url in self.queue or not known:
            self.note(url, depth, referrer)

    def claim(self) -> Iterator[Page]:
        if not self.stopped:
            yield from super().claim()

    def record(self, page: Page) -> None:
        # Memory, the output and the store change together, whenever Ctrl-C comes.
        with self.signals.deferred():
            timings = self.pacer.timings.pop(page.first_url, {})
            if page.outcome == "pending" or not (page.outcome or page.hops):
                self.unclaim(page)
            else:
                self.record_fetched(page)
            if self.store:
                for line in self.reported:
                    self.store.add_page(line, page, timings)
            self.reported.clear()
            self.save()

    def record_fetched(self, page: Page) -> None:
        self.landing = page.url if page.hops else ""
        if page.hops and page.url in self.queue and self.objection(page.url, page.depth):
            del self.queue[page.url]  # it was queued before its rules were known
        super().record(page)
        self.landing = ""
        if self.hooks.users["rewrite"]:
            page.links = list(dict.fromkeys(map(self.rewrite, page.links)))
        for line in self.reported:
            self.hooks.ask("record", line)

    def unclaim(self, page: Page) -> None:
        """Take back a claim on a URL that is postponed, or that a late rule rejects."""
        url = page.first_url
        del self.running[url]
        self.taken -= 1
        if page.outcome:
            self.postponed[url] = page
        else:
            self.rejected[url] = self.objection(url, page.depth) or "rejected"
            self.note(url, page.depth, page.referrer)

    def report(self, page: Page) -> None:
        super().report(page)
        self.reported.append(page)

    def finish(self, why_stopped: str) -> int:
        for url, page in self.postponed.items():
            self.queue[url] = page.depth, page.referrer
            why_stopped = why_stopped or page.note
        for name, finish in self.hooks.users["finish"]:
            try:
                self.hooks.call(name, finish)
            except SystemExit as failure:  # the other add-ons still get to save what they can
                crawl.warn(str(failure.code))
                self.exit_code = 1
        if self.store:
            self.store.close()
        try:
            super().finish(self.stopped or why_stopped)
        except SystemExit:  # a closed pipe must not turn a failure into a success
            if not self.exit_code:
                raise
        return self.exit_code

    # ---- The store ----

    def open_store(self) -> Store:
        """Return the crawl's store: the file that `resume` names, or else a temporary one."""
        if not self.store:
            self.store = Store(self.host, self.options.start_url, self.state_file)
        return self.store

    def note(self, url: str, depth: int, referrer: str) -> None:
        if self.store:
            reason = self.rejected.get(url, "")
            kind = "rejected" if reason else "external" if url in self.external else "pending"
            self.store.add_url(url, kind, depth, referrer, reason)

    def save(self) -> None:
        if self.store:
            self.store.commit()
