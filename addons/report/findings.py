"""What the report says, gathered in two passes over the store.

The first pass learns which URLs are broken and where each redirect leads. The second streams the
links past that knowledge and keeps only those to broken URLs, so the others cost no memory.
"""

from __future__ import annotations

import heapq
import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import crawl
from addons._lib.urls import origin_of

if TYPE_CHECKING:
    from addons import Store

MAX_TITLE = 200
SLOWEST = 10


@dataclass(slots=True)
class Row:
    """A finished URL, without its links."""

    url: str
    outcome: str
    note: str
    status: int | None
    depth: int
    referrer: str
    milliseconds: int
    title: str

    @property
    def result(self) -> str:
        return self.note or f"HTTP {self.status}"


@dataclass(slots=True)
class Chain:
    """A URL that redirects. `end` is empty if the crawl could not follow it to a URL."""

    hops: list[tuple[str, int]]
    end: str
    outcome: str = ""  # of the end: a row's outcome, or "unchecked"
    result: str = ""


@dataclass(slots=True)
class Broken:
    row: Row
    # For each linking page, the URLs that it links to: this one, or those that redirect to it.
    sources: dict[str, list[str]] = field(default_factory=dict)
    entry: str = ""  # the URL whose redirect brought the crawl here, if one did

    @property
    def is_parent_folder(self) -> bool:
        url = self.entry or self.row.url
        return url.endswith("/") and self.row.referrer.startswith(url)


@dataclass(slots=True)
class External:
    url: str
    source: str  # a page that links to it, or else where the crawl found it
    via: str = ""  # the redirect that this page links to, if the link is not direct
    pages: int = 0


class Findings:
    def __init__(self, store: Store, start_url: str) -> None:
        self.counts = store.counts()
        self.rejected = Counter(url["reason"] for url in store.urls("rejected"))
        self.external = {
            u["url"]: External(u["url"], u["referrer"]) for u in store.urls("external")
        }
        self.rows: dict[str, Row] = {}
        self.broken: dict[str, Broken] = {}
        self.chains: list[Chain] = []
        self.leads_to: dict[str, str] = {}
        self.read_pages(store)
        self.trace_redirects(store)
        self.read_links(store)
        # The start URL's own origin will not do: http:// often redirects to https://.
        origins = Counter(map(origin_of, self.rows or [start_url]))
        self.origin = origins.most_common(1)[0][0]

    # ---- Gathering ----

    def read_pages(self, store: Store) -> None:
        columns = "url, outcome, note, status, depth, referrer, elapsed, data, hops, target"
        for page in store.pages(columns):
            url, note = page["url"], printable(page["note"])
            self.rows[url] = row = Row(
                url, page["outcome"], note, page["status"], page["depth"], page["referrer"],
                round(page["elapsed"] * 1000), title_of(page["data"]),
            )  # fmt: skip
            if row.outcome == "error":
                self.broken[url] = Broken(row)
            if page["hops"]:
                # With no target, the chain was cut short, as its note says, or it came back.
                end = page["target"] or ("" if "redirects" in note else url)
                self.chains.append(Chain(page["hops"], end))

    def trace_redirects(self, store: Store) -> None:
        unfinished = {url["url"]: f"rejected: {url['reason']}" for url in store.urls("rejected")}
        unfinished |= dict.fromkeys(self.external, "external")
        for chain in self.chains:
            first = chain.hops[0][0]
            if row := self.rows.get(chain.end or first):
                chain.outcome, chain.result = row.outcome, row.result
            else:
                chain.outcome, chain.result = "unchecked", unfinished.get(chain.end, "pending")
            if chain.end in ("", first):
                continue
            # A middle hop that was fetched in its own right speaks for itself.
            middle = [url for url, _ in chain.hops[1:] if url not in self.rows]
            self.leads_to |= dict.fromkeys([first, *middle], chain.end)
            broken = self.broken.get(chain.end)
            if broken and not broken.entry and broken.row.referrer == self.rows[first].referrer:
                broken.entry = first

    def read_links(self, store: Store) -> None:
        for page in store.pages("url, links"):
            notable: dict[str, list[str]] = defaultdict(list)
            for link in page["links"]:
                end = self.destination(link) if link in self.leads_to else link
                if end in self.broken or end in self.external:
                    notable[end].append(link)
            for end, links in notable.items():
                if end in self.broken:
                    self.broken[end].sources[page["url"]] = links
                    continue
                external = self.external[end]
                if not external.pages:
                    external.source, external.via = page["url"], "" if end in links else links[0]
                external.pages += 1

    def destination(self, url: str) -> str:
        """Return where a link ends. Chains join if one run goes on where another had to stop."""
        passed = set()
        while url in self.leads_to and url not in passed:
            passed.add(url)
            url = self.leads_to[url]
        return url

    # ---- Views for the template ----

    def broken_urls(self) -> list[Broken]:
        return sorted(self.broken.values(), key=lambda url: (-len(url.sources), url.row.url))

    def pages_to_fix(self) -> int:
        return len({page for broken in self.broken.values() for page in broken.sources})

    def redirects(self) -> list[Chain]:
        """Return the chains: those that end in an error first, then the longest."""
        return sorted(self.chains, key=lambda c: (c.outcome != "error", -len(c.hops), c.hops[0][0]))

    def external_hosts(self) -> list[tuple[str, list[External]]]:
        hosts = defaultdict(list)
        for link in sorted(self.external.values(), key=lambda link: (-link.pages, link.url)):
            hosts[crawl.host_of(link.url)].append(link)
        return sorted(hosts.items(), key=lambda host: (-len(host[1]), host[0]))

    def visits(self) -> list[Row]:
        return [row for row in self.rows.values() if row.outcome == "visit"]

    def slowest(self) -> list[Row]:
        return heapq.nlargest(SLOWEST, self.visits(), key=lambda row: row.milliseconds)

    def median_milliseconds(self) -> int:
        return round(statistics.median(row.milliseconds for row in self.visits()))

    def table(self) -> list[tuple[str, str, str, str, str, int, int]]:
        """Return the page table's rows, in the order of the fields that its script names."""
        return [
            (r.url, self.label(r.url), r.title, r.outcome, self.brief(r), r.depth, r.milliseconds)
            for r in self.rows.values()
        ]

    def brief(self, row: Row) -> str:
        return row.result.replace(f"redirects to {self.origin}/", "redirects to /")

    def label(self, url: str) -> str:
        """Return a URL as it is shown: on the site itself, only its path."""
        return readable(url.removeprefix(self.origin) if url.startswith(f"{self.origin}/") else url)


def title_of(data: dict[str, Any]) -> str:
    title = data.get("title") or ""  # scrape() and --select can put anything there
    words = " ".join(map(str, title if isinstance(title, list) else [title])).split()
    text = printable(" ".join(words))
    return text if len(text) <= MAX_TITLE else text[:MAX_TITLE] + "…"


def printable(text: str) -> str:
    """Replace control characters, some of which could reverse the text around them."""
    return crawl.CONTROLS.sub("\ufffd", text)


def readable(url: str) -> str:
    """Show escaped letters as letters: `caf%C3%A9` is `café`. ASCII and invisible ones stay."""

    def letters(escaped: re.Match[str]) -> str:
        text = unquote(escaped[0], errors="surrogateescape")
        return text if text.isprintable() else escaped[0]

    return re.sub(r"(?:%[89A-Fa-f][0-9A-Fa-f])+", letters, url) if "%" in url else url
