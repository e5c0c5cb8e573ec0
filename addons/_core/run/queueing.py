"""Which URLs a run takes, by the add-ons' rules, and in what order."""

# mypy: disable-error-code="safe-super"

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from addons import Page
from addons._core.hooks import fail
from addons._core.run.base import RunBase
from addons._core.store import Url
from crawlparts.urls import host_of, resolve, url_of


class Queueing(RunBase):
    # ---- Rules ----

    def is_internal(self, url: str) -> bool:
        if (path := self.facts.local_path) and super().is_internal(url):
            return f"/{url.partition('?')[0].split('/', 3)[3]}/".startswith(path)
        return super().is_internal(url) or any(self.hooks.ask("owns", url))

    def is_on_further_host(self, url: str) -> bool:
        """Return whether a URL belongs to the crawl only because the user has named its host."""
        host, named = host_of(url), self.facts.hosts
        return host != self.host and (host in named or "*" in named)

    def refuse(self, url: str, depth: int) -> str:
        return super().refuse(url, depth) or self.rejection(url, depth)

    def rejection(self, url: str, depth: int) -> str:
        """Return the add-ons' reason against a URL: the same in any order of loading."""
        return min((str(why) for why in self.hooks.ask("reject", url, depth) if why), default="")

    def referrer_of(self, url: str) -> str:
        """For reject() and queued(): return the page that has led to a URL, if that is known."""
        return self.newest_link.get(url, "")

    def prepare(self, url: str) -> None:
        """Do the slow work that rejection() needs for a URL. This may raise Postpone."""
        for work in self.hooks.slow_work("prepare", url):
            work()

    def may_follow_at_once(self, url: str, depth: int) -> bool:
        """Return whether a redirect's target passes the rules, with no slow work to do first."""
        is_doubtful = self.is_internal(url) and (
            self.hooks.ask("prepare", url) or self.rejection(url, depth)
        )
        return not is_doubtful  # Chrome's own policy keeps it from other hosts

    # ---- Queueing ----

    def rewrite(self, url: str) -> str:
        url, mark, route = url.partition("#")  # a route, or the mark in a POST's key
        for rewrite in self.hooks.users["rewrite"]:
            if (new := rewrite(url)) != url:
                url = resolve(str(new))
                if not url:
                    fail(rewrite.addon, ValueError(f"rewrite() returned {new!r}: not a URL"))
        return url + mark + route

    def normal_form(self, url: str, referrer: str) -> str:
        """Return the URL that the crawl takes for this one, or "" if there is none."""
        if not self.recording and url == url_of(url):  # an add-on's, and perhaps relative
            url = self.reader.resolve(url, resolve(referrer) or self.options.start_url)
        elif self.recording and self.recording.hops and url == self.recording.key:
            return url  # the server chose it
        return url and self.rewrite(url)

    def add(self, url: str, depth: int, referrer: str) -> None:
        if url in self.visited or url in self.queue or url in self.external:
            return  # most links end here, without the cost of a hook
        if url := self.normal_form(url, referrer):
            self.consider(url, depth, referrer)

    def consider(self, url: str, depth: int, referrer: str) -> None:
        """Queue a URL in normal form, or note why not."""
        if url in self.visited or url in self.queue or url in self.running or url in self.postponed:
            return
        known = url in self.rejected or url_of(url) in self.external
        self.newest_link = {url_of(url): referrer}
        super().add(url, depth, referrer)
        if url in self.queue:
            self.hooks.ask("queued", url_of(url))
            if self.rotation:
                self.rotation.note(url)
        if url in self.queue or not known:
            self.note_url(url, depth, referrer)

    def keep_meta(self, url: str, meta: dict[str, Any]) -> None:
        if url not in self.queue:
            url = self.normal_form(url, "")
        super().keep_meta(url, meta)
        if url in self.meta:
            self.unsaved.meta[url] = self.meta[url]

    def note_url(self, url: str, depth: int, referrer: str) -> None:
        reason = self.rejected.get(url, "")
        kind = "rejected" if reason else "pending" if url in self.queue else "external"
        url = url_of(url) if kind == "external" else url
        self.unsaved.urls.append(Url(url, kind, depth, referrer, reason))

    def revisit(self, url: str, depth: int) -> None:
        """Fetch and scrape a finished page again. The result takes the place of the stored one."""
        self.revisits[url] = self.unsaved.revisits[url] = depth

    # ---- Claiming ----

    def claim(self) -> Iterator[Page]:
        if self.stopped:
            return
        yield from self.claim_revisits()
        if self.rotation and "order" not in self.parts:
            yield from self.rotation.share(self, super().claim())
        else:
            yield from super().claim()

    def claim_revisits(self) -> Iterator[Page]:
        while self.revisits and len(self.running) < self.workers:
            url = next(iter(self.revisits))
            self.running[url] = depth = self.revisits.pop(url)
            old = self.open_store().page(url, "referrer, meta") or {}
            page = Page(url, depth, old["referrer"], reader=self.reader)
            if old["meta"] is not None:
                self.meta[url] = old["meta"]
                page.take_meta(old["meta"])
            yield page
