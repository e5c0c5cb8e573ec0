"""What a run does with a page that a worker has handed back."""

# mypy: disable-error-code="safe-super"

from __future__ import annotations

from typing import TYPE_CHECKING

from addons import Page
from addons._core.run.queueing import Queueing
from addons._core.store import Line
from crawlparts.console import warn

if TYPE_CHECKING:
    from addons._core.results import Results


class Recording(Queueing):
    results: Results

    def record(self, page: Page) -> None:
        with self.transaction():
            if page.first_key in self.visited:
                self.record_revisit(page)
            elif page.outcome == "pending" or not (page.outcome or page.hops):
                self.unclaim(page)
            else:
                self.record_fetched(page)

    def record_fetched(self, page: Page) -> None:
        meta = self.meta.get(page.first_key)
        if page.hops and page.key in self.queue and self.rejection(page.url, page.depth):
            del self.queue[page.key]  # it was queued before its rules were known
        self.stored_posts.rename(page)
        self.recording, self.reported = page, []
        super().record(page)
        self.recording = None
        if self.hooks.users["rewrite"]:
            page.links = list(dict.fromkeys(map(self.rewrite, page.links)))
        for line in self.reported:
            self.hooks.ask("record", line)
            if self.store:
                self.results.note(line)
            self.unsaved.lines.append(Line(line, page, meta))

    def record_revisit(self, page: Page) -> None:
        url = page.first_key
        if page.outcome not in ("visit", "skip") and page.fault != "scrape" and page.key == url:
            del self.running[url]  # the revisit stays in the store, for a resumed run
            warn(f"Warning: cannot load {url} again, so its first result stays: {page.note}")
            return
        old = self.open_store().page(url, "outcome") or {}
        self.errors -= old["outcome"] == "error"
        self.unsaved.replaced.append(url)
        if page.outcome == "visit":
            page.note = f"loaded again; {page.note}".removesuffix("; ")
        self.record_fetched(page)

    def unclaim(self, page: Page) -> None:
        """Take back a claim on a URL that is postponed, or that a late rule rejects."""
        url = page.first_key
        del self.running[url]
        self.taken -= 1
        if page.outcome:
            self.postponed[url] = page
        else:
            self.rejected[url] = self.rejection(page.first_url, page.depth) or "rejected"
            self.note_url(url, page.depth, page.referrer)

    def report(self, page: Page) -> None:
        super().report(page)
        self.reported.append(page)
