"""Crawl one site with asyncio.

    python crawl.py https://example.com

Put your own code in scrape(), just below. `--help` lists the options.
"""

# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "httpx>=0.28.1", "beautifulsoup4>=4.13.4", "colored>=2.3.0", "sniffio>=1.3.1", "w3lib>=2.6.0",
# ]
# ///

from __future__ import annotations

import argparse
import asyncio
import sys
import time
from collections import Counter, OrderedDict, deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing
from functools import cached_property
from typing import Any

import httpx
from colored import fore, stylize

from crawlparts import Page, Reader, Scraper, Settings, Template
from crawlparts.aio import Timer, cancel_all, run_in_own_loop, send_timed, shared_client
from crawlparts.console import describe, json_line, say, warn
from crawlparts.hints import hint_about_start
from crawlparts.http import Body, Session, fault_of, request_for
from crawlparts.options import number
from crawlparts.reading import read
from crawlparts.running import abort, from_command_line, prepared_crawl
from crawlparts.signals import interrupt, signals_to, uninterrupted
from crawlparts.urls import host_of, resolve, url_of

__all__ = [
    "ADDONS", "HAS_BROWSER", "HTML_TYPES", "IGNORED_EXTENSIONS", "IS_ASYNC", "MAX_BODY_BYTES",
    "MAX_REDIRECTS", "MAX_URL_LENGTH", "TEMPLATE_NAME", "USER_AGENT", "CrawlState", "Fetcher",
    "Page", "host_of", "main", "pages", "read", "resolve", "say", "scrape", "url_of", "warn",
]  # fmt: skip

# ==== Make it yours ====

USER_AGENT = "crawler-templates/1.0"
HTML_TYPES = ["text/html"]
IGNORED_EXTENSIONS = {"css", "js", "png", "jpg", "jpeg", "gif", "webp", "pdf", "docx", "xlsx"}
MAX_BODY_BYTES = 32 * 2**20
MAX_URL_LENGTH = 8000
MAX_REDIRECTS = 10
ADDONS: tuple[str, ...] = ()  # loaded on every run, as if named by --with


def scrape(page: Page) -> None:
    """Take what you want from a page. Be quick: the event loop waits meanwhile.

    page.data["title"] = page.soup.title.string    # keep a result
    page.links.clear()                             # follow none of the page's links
    page.enqueue("/shop/", topic="plants")         # follow this one, and hand on page.meta
    """


# ==== Pages and state: the same in all four templates ====


class CrawlState:
    """Which URLs are waiting, in flight and done. It makes no request and needs no lock."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.host = host_of(options.start_url)
        self.workers: int = options.workers
        self.queue: OrderedDict[str, tuple[int, str]] = OrderedDict()  # URL: depth, referrer
        self.running: dict[str, int] = {}  # URL: depth
        self.visited: set[str] = set()
        self.external: set[str] = set()
        self.rejected: dict[str, str] = {}  # URL: reason
        self.meta: dict[str, dict[str, Any]] = {}  # for what enqueue() and post() have queued
        self.taken = 0  # from the queue, in this run
        self.errors = 0
        self.reader = Reader(current_settings(), self)
        self.quiet: bool = options.quiet
        self.any_type: bool = getattr(options, "any_type", False)  # Chrome has no such flag
        self.from_python = False  # whether pages() runs the crawl, which then prints nothing
        self.to_yield: deque[Page] = deque()  # the finished pages that pages() has yet to yield
        self.start_page = Page(options.start_url)
        self.started = time.monotonic()

    def start(self) -> None:
        self.add(self.options.start_url, 0, "")
        if self.any_type:
            self.keep_meta(self.options.start_url, {})  # as if enqueue() had named it

    def is_internal(self, url: str) -> bool:
        return host_of(url) == self.host

    def refuse(self, url: str, depth: int) -> str:
        """Return why a URL must not be requested, or ""."""
        if not self.is_internal(url):
            return "external"
        if len(url) > MAX_URL_LENGTH:
            return "URL too long"
        if self.options.max_depth is not None and depth > self.options.max_depth:
            return "depth"
        return ""

    def add(self, url: str, depth: int, referrer: str) -> None:
        """Queue a URL, unless it is known or a rule refuses it. A POST is queued by its key."""
        if url in self.visited or url in self.queue or url in self.running:
            return
        reason = self.refuse(url_of(url), depth)
        if reason == "external":
            self.external.add(url_of(url))
        elif reason:
            self.rejected[url] = reason
        else:
            self.rejected.pop(url, None)
            self.queue[url] = depth, referrer

    def keep_meta(self, url: str, meta: dict[str, Any]) -> None:
        """Keep `meta` for a URL that is yet to be claimed. The first that is given holds."""
        if (url in self.queue or url in self.rejected) and not self.meta.get(url):
            self.meta[url] = meta

    def claim(self) -> Iterator[Page]:
        """Take a page from the queue for each free worker."""
        while self.queue and len(self.running) < self.workers:
            url, (depth, referrer) = next(iter(self.queue.items()))
            # Depths are exact only if each level ends before the next begins.
            by_levels = self.options.max_depth is not None
            if by_levels and depth > min(self.running.values(), default=depth):
                return
            if self.taken == self.options.max_pages or self.reader.arrivals.is_expected(url):
                return
            self.running[url] = depth
            del self.queue[url]
            self.taken += 1
            page = Page(url, depth, referrer, reader=self.reader)
            if url in self.meta:
                page.take_meta(self.meta[url])
            yield page

    def follow(self, page: Page) -> bool:
        """Return whether a redirect has moved the page to a URL that is to be fetched."""
        return not page.outcome and not self.refuse(page.url, page.depth)

    def record(self, page: Page) -> None:
        """Report a fetched page and queue its links."""
        if page.depth == 0:
            self.start_page = page
        if page.key != page.first_key and not self.record_redirect(page):
            return
        if page.enqueued:
            page.links = list(dict.fromkeys([*page.links, *page.enqueued]))
        for link in [*page.links, *page.posts]:
            self.add(link, page.depth + 1, page.url)
        for link, meta in (page.enqueued | page.posts).items():
            self.keep_meta(link, meta)
        self.report(page)

    def record_redirect(self, page: Page) -> bool:
        """Report the URL that redirected. Return whether the page now stands for its target."""
        meta = self.meta.get(page.first_key)
        first = Page(page.first_key, page.depth, page.referrer, reader=self.reader)
        first.status = page.hops[0][1]
        first.end("skip", f"redirects to {page.url}")
        self.report(first)

        self.add(page.key, page.depth, page.referrer)
        if meta is not None:
            self.keep_meta(page.key, meta)
        if not page.outcome or page.is_repeat or page.key not in self.queue:
            return False  # the target is refused, or was claimed already
        if self.meta.get(page.key) != meta:
            return False  # it waits for its own turn, with its own meta
        self.running[page.key] = page.depth
        del self.queue[page.key]
        return True

    def report(self, page: Page) -> None:
        """Count a URL as done, and give it its line."""
        self.running.pop(page.key, None)
        self.meta.pop(page.key, None)
        self.visited.add(page.key)
        self.errors += page.outcome == "error"
        if self.from_python:
            self.to_yield.append(page)
        elif page.outcome == "error" or not self.quiet:
            print_page(page)

    def after_last_page(self) -> None:
        """Only add-ons have work to do here."""

    def finish(self, why_stopped: str) -> int:
        """End the run and return its exit code."""
        if not self.from_python:
            print_summary(self, why_stopped)
        return 0


# ==== Engine: asyncio worker tasks ====


async def finished_pages(state: CrawlState, fetcher: Fetcher) -> AsyncGenerator[Page, None]:
    """Worker tasks fetch the pages. Only this one, the calling task, changes the state."""
    todo: asyncio.Queue[Page] = asyncio.Queue()
    done: asyncio.Queue[Page | BaseException] = asyncio.Queue()

    async def work() -> None:
        try:
            while True:
                page = await todo.get()
                await fetcher.fetch(page)
                while state.follow(page):
                    await fetcher.fetch(page)
                done.put_nowait(page)
        except (Exception, SystemExit) as failure:  # an exit from a task would end the whole loop
            done.put_nowait(failure)
            for worker in workers:
                worker.cancel()

    workers = [asyncio.create_task(work()) for _ in range(state.workers)]
    try:
        while True:
            for page in state.claim():
                todo.put_nowait(page)
            if not state.running:
                return
            if isinstance(finished := await done.get(), BaseException):
                raise finished
            state.record(finished)
            yield finished
    finally:
        await cancel_all(workers)
        await fetcher.aclose()


def crawl(state: CrawlState, fetcher: Fetcher) -> None:
    """Run the engine to its end. An add-on's fetcher may bring an event loop that suits it."""
    run_in_own_loop(finished_pages(state, fetcher), getattr(fetcher, "new_loop", None))


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workers", type=number(1, 9999), default=10, metavar="N", help="pages in flight (10)")
    add("--any-type", action="store_true", help="scrape START_URL even if it is not HTML")


# ==== Fetching: with an async httpx client ====


class Fetcher:
    """Makes every request with one shared client."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.session = Session(options)
        self.timer = Timer()

    @cached_property
    def client(self) -> httpx.AsyncClient:
        return shared_client(self.session)

    async def fetch(self, page: Page) -> None:
        """Make one request. It ends the page, or moves it on to a redirect's target."""
        try:
            await self.download(page)
            read(page)
        except Exception as error:  # httpx lets many kinds through; none may end the crawl
            page.end("error", describe(error), fault_of(error))

    async def download(self, page: Page) -> None:
        """Fill in the page's status, headers and body. This parses nothing."""
        request = request_for(page, self.session)
        with self.timer.timing(self.session.timeout) as attempt:
            async with aclosing(await send_timed(self.client, request, attempt)) as response:
                page.status, page.headers = response.status_code, response.extensions["headers"]
                if page.wants_body:
                    body = Body.of(page)
                    async for chunk in response.aiter_raw():
                        body.add(chunk)
                    page.body = body.whole()

    async def aclose(self) -> None:
        await self.client.aclose()

    def close(self) -> None:
        """After Ctrl-C there is no loop to close connections in: they end with the process."""


# ==== Output: the same in all four templates ====

COLORS = {"visit": "green", "skip": "yellow", "error": "red"}
LABELS = {word: stylize(word, fore(COLORS[word])) + " " * (6 - len(word)) for word in COLORS}


def print_page(page: Page) -> None:
    note = page.remark
    if page.outcome == "error" and page.referrer:
        note += f"; linked from {page.referrer}"
    say(f"{page.url} ({note})" if note else page.url, LABELS[page.outcome], flush=not page.data)
    if page.data:
        say(f"  {json_line(page.data)}")


def print_summary(state: CrawlState, why_stopped: str) -> None:
    say("")
    say(f"Visited: {len(state.visited)}")
    say(f"Errors: {state.errors}")
    if pending := len(state.queue) + len(state.running):
        say(f"Pending: {pending} ({why_stopped or f'--max-pages {state.options.max_pages}'})")
    if state.rejected:
        counts = sorted(Counter(state.rejected.values()).items())
        say(f"Rejected: {len(state.rejected)} ({', '.join(f'{why} {n}' for why, n in counts)})")
    say(f"Elapsed: {time.monotonic() - state.started:.1f} s")
    say(f"External: {len(state.external)}")
    if not state.quiet:
        for url in sorted(state.external):
            say(f"  {url}")
    if hint := hint_about_start(state, ran_out=not (pending or why_stopped)):
        warn(hint)


# ==== What crawlparts and the add-ons get of this script, anew for each run ====

TEMPLATE_NAME, IS_ASYNC, HAS_BROWSER = "asyncio", True, False


def current_settings() -> Settings:
    return Settings(
        scrape, HTML_TYPES, IGNORED_EXTENSIONS, MAX_URL_LENGTH, MAX_REDIRECTS, MAX_BODY_BYTES
    )


def this_template() -> Template:
    return Template(
        TEMPLATE_NAME, IS_ASYNC, HAS_BROWSER, __name__, __file__, __doc__,
        ADDONS, add_flags, CrawlState, Fetcher,
    )  # fmt: skip


# ==== Running from Python: with `async for` ====


async def pages(start_url: str, scrape: Scraper | None = None, **flags: Any) -> AsyncIterator[Page]:
    """Crawl, and yield a page for each line that the command would print.

    async for page in pages("https://example.com", max_pages=50, addons=["polite"]): ...
    """
    with prepared_crawl(this_template(), start_url, scrape, flags) as (state, fetcher):
        await asyncio.to_thread(state.start)  # add-ons may make blocking requests there
        async with aclosing(finished_pages(state, fetcher)) as engine:
            async for _ in engine:
                while state.to_yield:  # a redirect gives two
                    yield state.to_yield.popleft()
        await asyncio.to_thread(state.after_last_page)


# ==== Running: the same in all four templates ====


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Declare the flags. Their values end up in `state.options`."""
    add = parser.add_argument
    seconds = number(0.001, 86400)
    add("start_url", metavar="START_URL", help="where to start; the crawl stays on its host")
    add("--timeout", type=seconds, default=10, metavar="SECONDS", help="time limit for a page (10)")
    add("--user-agent", default=USER_AGENT, metavar="TEXT", help="how the crawler names itself")
    add("--max-pages", type=number(0), metavar="N", help="take at most N URLs from the queue")
    add("--max-depth", type=number(0), metavar="N", help="stay within N clicks of the start")
    add("--quiet", action="store_true", help="print only the errors and the counts")
    add_options(parser)


def run(state: CrawlState, fetcher: Fetcher) -> None:
    try:
        state.start()
        crawl(state, fetcher)
        state.after_last_page()
    finally:
        with uninterrupted():
            fetcher.close()


def main() -> None:
    with signals_to(interrupt):
        state, fetcher = from_command_line(this_template())
        try:
            run(state, fetcher)
        except SystemExit as stop:  # a signal, a closed pipe, or a message from a part that failed
            abort(state, stop.code)
        with uninterrupted():
            sys.exit(state.finish(""))


if __name__ == "__main__":
    main()
