"""What the report says, gathered in two passes over the store.

The first pass learns which URLs are broken and where each redirect leads. The second streams the
links past that knowledge and keeps only those to broken URLs, so the others cost no memory.
"""

from __future__ import annotations

import heapq
import statistics
from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import crawl
from addons._lib.url_parts import origin_of
from addons.report.entries import Broken, Chain, External, Row
from addons.report.text import natural, printable, readable, title_of

if TYPE_CHECKING:
    from addons import Store, Table

SLOWEST = 10


class Findings:
    def __init__(self, store: Store, start_url: str, tables: dict[str, Table]) -> None:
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
        if "broken" in tables:
            self.take_verdicts(tables["broken"])
        self.outcomes = Counter(row.outcome for row in self.rows.values())
        self.pages_read = self.outcomes["visit"] + self.outcomes["scrape"]
        self.unchecked = unchecked_urls(store, tables.get("unchecked"))
        self.changes = changed_urls(tables["changes"]) if "changes" in tables else None
        # The start URL's own origin will not do: http:// often redirects to https://.
        origins = Counter(map(origin_of, self.rows or [start_url]))
        has_one_host = len({crawl.host_of(origin) for origin in origins}) == 1
        self.origin = origins.most_common(1)[0][0] if has_one_host else ""  # left out of labels

    # ---- Gathering ----

    def read_pages(self, store: Store) -> None:
        columns = "url, outcome, fault, note, status, depth, referrer, elapsed, data, hops, target"
        for page in store.pages(columns):
            url, note = page["url"], printable(page["note"])
            outcome = "scrape" if page["fault"] == "scrape" else page["outcome"]
            self.rows[url] = row = Row(
                url, outcome, note, page["status"], page["depth"], page["referrer"],
                round(page["elapsed"] * 1000), title_of(page["data"]),
            )  # fmt: skip
            if row.outcome == "error":
                self.broken[url] = Broken(url, note, row=row)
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
            is_same_visit = broken and self.rows[chain.end].referrer == self.rows[first].referrer
            if broken and is_same_visit and not broken.entry:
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

    def take_verdicts(self, table: Table) -> None:
        """Let `check` say what is broken: it knows more links, and tells dead from blocked."""
        failed, self.broken = self.broken, {}
        for broken in failed.values():
            self.rows[broken.url].outcome, broken.sources = "skip", {}
        for link, verdict, reason, source in (map(str, row) for row in table.rows()):
            end = self.destination(link) if self.destination(link) in failed else link
            if end not in self.broken:
                self.broken[end] = failed.get(end) or Broken(link, printable(reason))
            broken = self.broken[end]
            broken.verdict = verdict
            if broken.row:
                broken.row.outcome = "error" if verdict == "broken" else verdict
            if source in self.rows or link not in self.rows:  # the source may be a style sheet
                broken.sources.setdefault(source, []).append(link)

    def destination(self, url: str) -> str:
        """Return where a link ends. Chains join if one run goes on where another had to stop."""
        passed = set()
        while url in self.leads_to and url not in passed:
            passed.add(url)
            url = self.leads_to[url]
        return url

    # ---- Views for the template ----

    def judged(self, verdict: str) -> list[Broken]:
        """Return the URLs that are "broken" or "unverified", the most linked first."""
        urls = (broken for broken in self.broken.values() if broken.verdict == verdict)
        return sorted(urls, key=lambda broken: (-len(broken.sources), natural(broken.url)))

    def pages_to_fix(self) -> int:
        return len({page for broken in self.judged("broken") for page in broken.sources})

    def scrape_failures(self) -> list[Row]:
        rows = (row for row in self.rows.values() if row.outcome == "scrape")
        return sorted(rows, key=lambda row: natural(row.url))

    def redirects(self) -> list[Chain]:
        """Return the chains: those that end in an error first, then the longest."""
        by_url = sorted(self.chains, key=lambda chain: natural(chain.hops[0][0]))
        return sorted(by_url, key=lambda chain: (chain.outcome != "error", -len(chain.hops)))

    def external_hosts(self) -> list[tuple[str, list[External]]]:
        hosts = defaultdict(list)
        for link in sorted(self.external.values(), key=lambda one: (-one.pages, natural(one.url))):
            hosts[crawl.host_of(link.url)].append(link)
        return sorted(hosts.items(), key=lambda host: (-len(host[1]), natural(host[0])))

    def visits(self) -> list[Row]:
        return [row for row in self.rows.values() if row.outcome in ("visit", "scrape")]

    def slowest(self) -> list[Row]:
        return heapq.nlargest(SLOWEST, self.visits(), key=lambda row: row.milliseconds)

    def median_milliseconds(self) -> int:
        return round(statistics.median(row.milliseconds for row in self.visits()))

    def table(self) -> list[tuple[str, str, str, str, str, int, int]]:
        """Return the page table's rows, in the order of the fields that its script names."""
        return [
            (
                crawl.url_of(r.url),
                self.label(r.url),
                r.title,
                r.outcome,
                self.brief(r),
                r.depth,
                r.milliseconds,
            )
            for r in self.rows.values()
        ]

    def brief(self, row: Row) -> str:
        return row.result.replace(f"redirects to {self.origin}/", "redirects to /")

    def label(self, url: str) -> str:
        """Return a URL as it is shown: on a site with one host, only its path."""
        url = crawl.url_of(url)
        return readable(url.removeprefix(self.origin) if url.startswith(f"{self.origin}/") else url)


def unchecked_urls(store: Store, table: Table | None) -> list[tuple[str, str, str]]:
    """Return each URL that was never requested, with the reason and a page that links to it."""
    rows = (map(str, row) for row in table.rows()) if table else []
    found = {url: (url, reason, source) for url, reason, source in rows}
    for kind in "rejected", "pending":
        found |= {
            u["url"]: (u["url"], u["reason"] or kind, u["referrer"]) for u in store.urls(kind)
        }
    return [found[url] for url in sorted(found, key=natural)]


def changed_urls(table: Table) -> dict[str, list[str]]:
    urls = defaultdict(list)
    for url, change in (map(str, row) for row in table.rows()):
        urls[change].append(url)
    return {change: sorted(urls[change], key=natural) for change in sorted(urls)}
