"""Tells which pages are new, changed, unchanged or removed since the last crawl."""

from __future__ import annotations

import uuid
from collections import Counter
from functools import cached_property
from typing import TYPE_CHECKING

import crawl
from addons import Page
from addons.cache.file import CacheFile
from addons.cache.fingerprint import digest

if TYPE_CHECKING:
    from addons import Run

GONE = (404, 410)
KINDS = ("new", "changed", "unchanged", "removed")
NOTE = """
    INSERT INTO pages VALUES (:url, NULL, :fingerprint, :crawl, :start_url, FALSE)
    ON CONFLICT (url) DO UPDATE SET
        -- A change is held against the same old page until some crawl has reported it.
        before = CASE WHEN reported AND crawl != :crawl THEN after ELSE before END,
        after = :fingerprint, crawl = :crawl, start_url = :start_url, reported = FALSE
"""
WAS_PAGE = "SELECT 1 FROM pages WHERE url = ? AND after IS NOT NULL"
UNREACHED = """
    SELECT url FROM pages
    WHERE crawl != :crawl AND start_url = :start_url AND (after IS NOT NULL OR NOT reported)
"""
VERDICTS = """
    SELECT url, CASE
        WHEN before IS NULL THEN 'new' WHEN after IS NULL THEN 'removed'
        WHEN before = after THEN 'unchanged' ELSE 'changed' END
    FROM pages WHERE crawl = :crawl AND coalesce(before, after) IS NOT NULL ORDER BY url
"""


class Changes:
    """What one crawl has found. Its id lives in its store, so a resumed crawl is one crawl."""

    def __init__(self, run: Run, file: CacheFile) -> None:
        self.run, self.store, self.file, self.db = run, run.open_store(), file, file.db
        crawl_id = self.store.get("cache", "crawl") or uuid.uuid4().hex
        self.this = {"crawl": crawl_id, "start_url": run.options.start_url}

    def begin(self) -> None:
        with self.run.transaction():
            self.store.put("cache", "crawl", self.this["crawl"])

    def record(self, page: Page) -> None:
        """Note a page's line, while the cache still has its old answer."""
        if page.outcome == "error" and self.may_hide_pages(page):
            self.store.put("cache doubts", page.key, True)
        else:
            self.store.remove("cache doubts", page.key)  # after --retry-failed
        if page.outcome == "visit" or page.fault == "scrape":
            self.note(page.key, page.extras.get("fingerprint") or digest(page.body))
        elif page.status in GONE:
            self.note(page.key, None)

    def note(self, url: str, fingerprint: str | None) -> None:
        """Note what a page shows now. None means that there is no page."""
        self.db.execute(NOTE, {"url": url, "fingerprint": fingerprint, **self.this})

    def may_hide_pages(self, page: Page) -> bool:
        """Return whether known pages could lie behind one that failed."""
        if page.status in GONE or page.fault == "scrape":
            return False
        if not page.status or page.fault in ("timeout", "dropped"):
            return True
        stored = self.file.get("page", page.key)
        was_page = self.db.execute(WAS_PAGE, [page.key]).fetchall()
        return bool(was_page) or not (stored and stored.status == page.status)

    def remove_unreached(self, lost_files: set[str]) -> None:
        """Note the pages that only earlier crawls from the same start have found."""
        unreached = {url for (url,) in self.db.execute(UNREACHED, self.this)}
        if unreached and (reason := self.why_incomplete(unreached, lost_files)):
            crawl.warn(f"Cache: pages that were not reached do not count as removed: {reason}.")
            return
        with self.file.transaction():
            for url in unreached:
                self.note(url, None)

    def why_incomplete(self, unreached: set[str], lost_files: set[str]) -> str:
        if self.run.pending or self.run.stopped or self.run.skips_start_url:
            return "the crawl covered only a part of the site"
        if failed := [*dict(self.store.findings("cache doubts")), *lost_files]:
            return f"{crawl.url_of(failed[0])} failed"
        for url, reason in self.run.rejected.items():
            if reason == "depth" or self.file.get("page", url):
                return f"{crawl.url_of(url)} was rejected ({reason})"
        for page in self.store.pages("url, outcome"):
            if page["url"] in unreached and page["outcome"] != "skip":
                return f"{crawl.url_of(page['url'])} was crawled offline, or without the cache"
        return ""

    @cached_property
    def verdicts(self) -> list[tuple[str, str]]:
        """Each page's URL and its change, read once at the end and kept past the file's closing."""
        return self.db.execute(VERDICTS, self.this).fetchall()

    def rows(self) -> list[tuple[str, str]]:
        return [(crawl.url_of(key), how) for key, how in self.verdicts if how != "unchanged"]

    def report(self) -> None:
        counts = Counter(verdict for _, verdict in self.verdicts)
        crawl.warn(f"Cache: {', '.join(f'{counts[kind]} {kind}' for kind in KINDS)}.")
        with self.file.transaction():
            self.db.execute("UPDATE pages SET reported = TRUE WHERE crawl = :crawl", self.this)
