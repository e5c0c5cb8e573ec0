"""Also start from the URLs in the site's sitemaps.

Run:
    python crawl.py https://example.com --with sitemap
    python crawl.py https://example.com --with sitemap --sitemap /news.xml.gz

Needs: pip install defusedxml httpx
"""

import io
import re
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress

from defusedxml.ElementTree import ParseError, iterparse

import crawl
from addons import Addon, Postpone, UsageError
from addons._http import downloader
from addons._robots_txt import lines_of, robots_files
from addons._text import decode
from addons._urls import origin_of

MAX_BYTES = 50 * 2**20  # the protocol's limit, after decompression
MAX_NESTING = 5  # indexes within indexes


class Sitemap(Addon):
    def options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--sitemap", action="append", default=[], metavar="URL", help="read this one instead"
        )

    def setup(self) -> None:
        self.named = [crawl.resolve(url, self.args.start_url) for url in self.args.sitemap]
        if "" in self.named:
            raise UsageError(f"--sitemap {self.args.sitemap[self.named.index('')]} is no web URL")

    def start(self) -> None:
        self.seen = self.run.store.sitemaps() if self.run.store else set()
        with suppress(Postpone):  # the run is stopping, or robots.txt is out of reach
            for url in self.named or self.discover():
                self.read(url, {crawl.host_of(url)}, nesting=0)

    def discover(self) -> list[str]:
        origin = origin_of(self.args.start_url)
        file = robots_files(self.run).get(origin)
        lines = (re.match(r"(?i)\s*sitemap\s*:\s*([^\s#]+)", line) for line in lines_of(file))
        urls = [crawl.resolve(line[1], file.url) for line in lines if line]
        return [url for url in urls if url] or [f"{origin}/sitemap.xml"]

    def read(self, url: str, hosts: set[str], nesting: int) -> None:
        """Queue a sitemap's pages. It may lead to more sitemaps, on the site or on `hosts`."""
        if url in self.seen:
            return
        self.seen.add(url)
        try:
            if nesting > MAX_NESTING:
                raise ValueError(f"indexes are nested more than {MAX_NESTING} deep")
            file = downloader(self.run).get(url, MAX_BYTES, lambda url: self.refuse(url, hosts))
            if file.outcome != "visit":
                raise ValueError(file.note)
            if file.too_large:
                raise ValueError(f"it is larger than the limit of {MAX_BYTES // 2**20} MB")
            is_index = False
            for kind, location in entries(file.content):
                target = crawl.resolve(location, file.url)
                if target and kind == "sitemap":
                    is_index = True
                    self.read(target, hosts, nesting + 1)
                elif crawl.is_crawlable(target):
                    self.run.add(target, 1, url)
            if self.run.store and not is_index:  # a resumed run then skips it
                self.run.store.commit(sitemap=url)
        except (ValueError, LookupError, ParseError) as problem:
            crawl.warn(f"Warning: cannot read the sitemap {url}: {problem}")
        self.run.save()

    def refuse(self, url: str, hosts: set[str]) -> str:
        if not self.run.is_internal(url):
            return "" if crawl.host_of(url) in hosts else f"{url} is on another host"
        self.run.pacer.prepare_now(url)
        reason = self.run.objection(url, 0)  # at depth 0, filters for pages do not apply
        return reason and f"rejected by {reason}"


def entries(content: bytes) -> Iterator[tuple[str, str]]:
    """Yield each entry's kind, "url" or "sitemap", and its location."""
    text = decode(content).lstrip()
    if not text.startswith("<"):
        urls = re.findall(r"(?im)^[ \t]*(https?://.*)", text.replace("\r", "\n"))
        if not urls:
            raise ValueError("it is neither XML nor a list of URLs")
        yield from (("url", url) for url in urls)
        return
    # Sitemaps should be UTF-8. If this one is not, its XML declaration may say what it is.
    source = io.BytesIO(content.lstrip()) if "\ufffd" in text else io.StringIO(text)
    path: list[str] = []
    for event, element in iterparse(source, ("start", "end")):
        if event == "start":
            path.append(element.tag)
            if name(path[0]) not in ("urlset", "sitemapindex"):
                raise ValueError(f"it is no sitemap, but <{name(path[0])}>")
            continue
        # An image's or a video's <loc> lies deeper, or in a namespace of its own.
        is_loc = len(path) == 3 and path[2] == path[1].removesuffix(name(path[1])) + "loc"
        if is_loc and (location := (element.text or "").strip()):
            yield name(path[1]), location
        path.pop()
        element.clear()


def name(tag: str) -> str:
    return tag.rpartition("}")[2]
