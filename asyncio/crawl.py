"""Crawl one site with asyncio.

    python crawl.py https://example.com

Put your own code in scrape(), just below. `--help` lists the options. The sections, in order:

    Make it yours     a few constants, and scrape()
    Pages and state   Page, and CrawlState with the queue and the rules
    Engine            worker tasks that share one event loop
    Running           pages() for Python programs, main() and the flags

The rest is seldom edited:

    Output            the lines and the summary
    Fetching          httpx, with deadlines, size limits and cookies
    Reading           from an answer's bytes to its links and data
    Browser rules     URLs, markup and encodings
"""

# /// script
# requires-python = ">=3.10"
# dependencies = [
#     "httpx>=0.28.1", "beautifulsoup4>=4.13.4", "colored>=2.3.0", "sniffio>=1.3.1",
#     "w3lib>=2.5.0; python_version < '3.11'", "w3lib>=2.6.0; python_version >= '3.11'",
# ]
# ///

from __future__ import annotations

import argparse
import asyncio
import errno
import io
import json
import math
import os
import re
import select
import signal
import socket
import ssl
import sys
import threading
import time
import traceback
import warnings
import zlib
from asyncio import new_event_loop
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, contextmanager, suppress
from dataclasses import dataclass, field
from email.utils import format_datetime, parsedate_to_datetime
from functools import cached_property, lru_cache, partial
from html.entities import html5
from http.cookiejar import Cookie, DefaultCookiePolicy
from importlib import import_module
from ipaddress import IPv6Address
from pathlib import Path
from threading import Lock, current_thread, main_thread
from typing import Any, NoReturn, TextIO
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, getproxies

import httpx
from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from bs4.filter import SoupStrainer
from colored import fore, stylize
from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    http_content_type_encoding,
    resolve_encoding,
)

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


@dataclass
class Page:
    """A claimed URL and what came of it."""

    url: str  # moves on with each redirect
    depth: int = 0  # clicks from the start
    referrer: str = ""
    hops: list[tuple[str, int]] = field(default_factory=list)  # each redirect's URL and status
    status: int = 0
    headers: dict[str, str] = field(default_factory=dict)  # names are in lower case
    outcome: str = ""  # "visit", "skip" or "error"; empty until `url` is fetched
    note: str = ""
    html: str = ""
    links: list[str] = field(default_factory=list)  # what will be followed; scrape() may change it
    data: dict[str, Any] = field(default_factory=dict)  # scrape()'s results
    driver: Any = None  # in the Chrome templates, the live browser
    body: bytes = b""
    fault: str = ""  # the kind of failure in one word, such as "connect", "timeout" or "tls"
    meta: dict[str, Any] = field(default_factory=dict)  # what enqueue() handed on to this page
    enqueued: dict[str, dict[str, Any]] = field(default_factory=dict)  # URL: meta to hand on
    any_type: bool = False  # whether it is scraped even if it is not HTML
    encoding: str = ""
    location: str = ""  # in a browser, the address bar, which scripts can change
    request_headers: dict[str, str] = field(default_factory=dict)  # for the next request only
    extras: dict[str, Any] = field(default_factory=dict)  # what add-ons note about it
    reader: Reader = field(default_factory=lambda: Reader(), repr=False, compare=False)

    def enqueue(self, href: str, /, **meta: Any) -> None:
        """Follow this link too. Its page will find the keywords in page.meta."""
        if (url := self.resolve(href)) and not self.enqueued.get(url):
            self.enqueued[url] = plain_values(meta)

    def resolve(self, href: str) -> str:
        """Return the URL that an href on this page leads to, or "" if it is not a web address."""
        return self.reader.resolve(href, self.base, self.encoding or "utf-8")

    def json(self) -> Any:
        return json.loads(self.body)

    @cached_property
    def soup(self) -> BeautifulSoup:
        return make_soup(self.html)

    @cached_property
    def tree(self) -> Any:
        """The page as a turbohtml document, which is many times quicker to build than `soup`."""
        try:
            return import_module("turbohtml").parse(self.html)
        except ModuleNotFoundError:
            sys.exit("page.tree needs: pip install turbohtml")

    @cached_property
    def base(self) -> str:
        """The URL that the page's hrefs are relative to."""
        hrefs = self.reader.find_hrefs(self.html)["base"] if BASE_TAG.search(self.html) else []
        return base_url(hrefs, self.location or self.url, self.encoding or "utf-8")

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    @property
    def is_html(self) -> bool:
        return any(kind in self.content_type.lower() for kind in self.reader.html_types)

    @property
    def wants_body(self) -> bool:
        """Whether the status and the headers promise a body that is worth downloading."""
        return 200 <= self.status < 300 and (self.any_type or self.is_html)

    @property
    def first_url(self) -> str:
        return self.hops[0][0] if self.hops else self.url

    def end(self, outcome: str, note: str = "", fault: str = "") -> None:
        """Settle what the page's line will say."""
        self.outcome, self.note, self.fault = outcome, note, fault

    def accept(self, status: int, headers: dict[str, str]) -> bool:
        """Judge a response by its head. Return whether its body is a page to read."""
        self.status, self.headers = status, headers
        if status in (301, 302, 303, 307, 308) and headers.get("location"):
            self.redirect(escape(headers["location"], NOT_ASCII, "latin-1"))
        elif not 200 <= status < 300:
            self.end("error", f"HTTP {status}")
        elif status in (204, 205):
            self.end("skip", f"no content: HTTP {status}")
        elif not self.wants_body:
            self.end("skip", f"not HTML: {self.content_type.partition(';')[0] or 'no type given'}")
        else:
            return True
        return False

    def redirect(self, location: str) -> None:
        """Move on to a redirect's target. If the chain ends here, its first URL takes the blame."""
        target = self.reader.resolve(location, self.url)
        self.hops.append((self.url, self.status))
        if len(self.hops) > MAX_REDIRECTS:
            self.end("error", f"more than {MAX_REDIRECTS} redirects", "redirects")
        elif not (target and (self.any_type or self.reader.is_crawlable(target))):
            self.end("skip", f"redirects to {target or location}")
        self.url, self.status, self.headers = target, 0, {}
        if self.outcome:
            self.url, self.status = self.hops[0]

    def reset(self, hops: int = 0) -> None:
        """Get ready for another try: forget all that happened after the first `hops` redirects."""
        url = self.hops[hops][0] if hops < len(self.hops) else self.url
        kept = {name: getattr(self, name) for name in ("meta", "any_type", "extras", "reader")}
        fresh = Page(url, self.depth, self.referrer, self.hops[:hops], **kept)
        self.__dict__ = vars(fresh)  # this also drops the cached soup, tree and base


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
        self.meta: dict[str, dict[str, Any]] = {}  # for the unfinished URLs that enqueue() named
        self.taken = 0  # from the queue, in this run
        self.errors = 0
        self.reader = Reader()
        self.quiet: bool = getattr(options, "quiet", False)
        self.lines: deque[Page] | None = None  # pages() collects here what would be printed
        self.start_page = Page(options.start_url)
        self.started = time.monotonic()

    def start(self) -> None:
        self.add(self.options.start_url, 0, "")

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
        """Queue a URL, unless it is known or a rule refuses it."""
        if url in self.visited or url in self.queue or url in self.running:
            return
        reason = self.refuse(url, depth)
        if reason == "external":
            self.external.add(url)
        elif reason:
            self.rejected[url] = reason
        else:
            self.rejected.pop(url, None)
            self.queue[url] = depth, referrer

    def hand_on(self, url: str, meta: dict[str, Any]) -> None:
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
            if self.taken == self.options.max_pages:
                return
            self.running[url] = depth
            del self.queue[url]
            self.taken += 1
            page = Page(url, depth, referrer, reader=self.reader)
            if url in self.meta:
                page.meta, page.any_type = plain_values(self.meta[url]), not HAS_BROWSER
            yield page

    def follow(self, page: Page) -> bool:
        """Return whether a redirect has moved the page to a URL that is to be fetched."""
        return not page.outcome and not self.refuse(page.url, page.depth)

    def record(self, page: Page) -> None:
        """Report a fetched page and queue its links."""
        if page.depth == 0:
            self.start_page = page
        if page.url != page.first_url and not self.record_redirect(page):
            return
        if page.enqueued:
            page.links = list(dict.fromkeys([*page.links, *page.enqueued]))
        for link in page.links:
            self.add(link, page.depth + 1, page.url)
        for link, meta in page.enqueued.items():
            self.hand_on(link, meta)
        self.report(page)

    def record_redirect(self, page: Page) -> bool:
        """Report the URL that redirected. Return whether the page now stands for its target."""
        meta = self.meta.get(page.first_url)
        first = Page(page.first_url, page.depth, page.referrer, status=page.hops[0][1])
        first.end("skip", f"redirects to {page.url}")
        self.report(first)

        self.add(page.url, page.depth, page.referrer)
        if meta is not None:
            self.hand_on(page.url, meta)
        if not page.outcome or page.url not in self.queue:
            return False  # the target is refused, or was claimed already
        if self.meta.get(page.url) != meta:
            return False  # it waits for its own turn, with its own meta
        self.running[page.url] = page.depth
        del self.queue[page.url]
        return True

    def report(self, page: Page) -> None:
        """Count a URL as done, and give it its line."""
        self.running.pop(page.url, None)
        self.meta.pop(page.url, None)
        self.visited.add(page.url)
        self.errors += page.outcome == "error"
        if self.lines is not None:
            self.lines.append(page)
        elif page.outcome == "error" or not self.quiet:
            print_page(page)

    def after_last_page(self) -> None:
        """Only add-ons have work to do here."""

    def finish(self, why_stopped: str) -> int:
        """End the run and return its exit code."""
        if self.lines is None:
            print_summary(self, why_stopped)
        return 0


# ==== Engine: asyncio worker tasks ====

TEMPLATE_NAME, IS_ASYNC, HAS_BROWSER = "asyncio", True, False  # what this script is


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
        while workers := [worker for worker in workers if worker.cancel()]:  # until all have ended
            await asyncio.wait(workers, timeout=0.1)
        await fetcher.aclose()


async def run_workers(state: CrawlState, fetcher: Fetcher) -> None:
    """Run the engine to its end."""
    async for _ in finished_pages(state, fetcher):
        pass


def crawl(state: CrawlState, fetcher: Fetcher) -> None:
    """Run the engine in an event loop of its own."""
    loop = new_event_loop()  # not asyncio.run: after Ctrl-C it would wait for slow name look-ups
    with signals_to(partial(between_steps, loop, signal.getsignal(signal.SIGINT))):
        if is_in_a_loop():  # as in a notebook; a thread can run only one loop
            helper = ThreadPoolExecutor(1)
            helper.submit(loop.run_until_complete, run_workers(state, fetcher)).result()
        else:
            loop.run_until_complete(run_workers(state, fetcher))
    loop.close()


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workers", type=number(1, 9999), default=10, metavar="N", help="pages in flight (10)")


# ==== Running from Python: with `async for` ====


async def pages(start_url: str, scrape: Scraper | None = None, **flags: Any) -> AsyncIterator[Page]:
    """Crawl, and yield a page for each line that the command would print.

    async for page in pages("https://example.com", max_pages=50, addons=["polite"]): ...
    """
    with prepared_crawl(start_url, scrape, flags) as (state, fetcher):
        state.lines = deque()
        await asyncio.to_thread(state.start)  # add-ons may make blocking requests there
        async with aclosing(finished_pages(state, fetcher)) as engine:
            async for _ in engine:
                while state.lines:  # a redirect gives two
                    yield state.lines.popleft()
        await asyncio.to_thread(state.after_last_page)


# ==== Running: the same in all four templates ====


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with signals_to(interrupt):
        try:
            state, fetcher = build(*parse_options())
        except ValueError as error:  # something is wrong with the environment
            warn(str(error))
            sys.exit(2)
        try:
            run(state, fetcher)
        except SystemExit as stop:  # a signal, a closed pipe, or a message from a part that failed
            abort(state, stop.code)
        with signals_to(drop_stalled_output):
            sys.exit(state.finish(""))


def build(options: argparse.Namespace, host: Any) -> tuple[CrawlState, Fetcher]:
    """Return a run's state and fetcher. With add-ons, their host supplies both."""
    state, fetcher = host.build(options) if host else (CrawlState(options), Fetcher(options))
    if options.start_route and "#" not in options.start_url:
        warn("START_URL's #/ route was dropped. To keep it, use a Chrome template --with routes.")
    return state, fetcher


def run(state: CrawlState, fetcher: Fetcher) -> None:
    try:
        state.start()
        crawl(state, fetcher)
        state.after_last_page()
    finally:
        with signals_to(drop_stalled_output):  # nothing may cut the clean-up short
            fetcher.close()


def parse_options(arguments: list[str] | None = None) -> tuple[argparse.Namespace, Any]:
    """Return the options, and the add-on host if any add-on is named.

    It reads the command line, and exits if that is wrong. Given `arguments`, it raises instead.
    """
    make_parser = argparse.ArgumentParser if arguments is None else RaisingParser
    early = make_parser(add_help=False, allow_abbrev=False)
    early.add_argument(
        "--with", dest="addons", action="append", default=[*ADDONS], metavar="NAME[,NAME]",
        help="load add-ons, by name or by path",
    )  # fmt: skip
    about = (__doc__ or "").partition("\n")[0]
    parser = make_parser(
        description=about, parents=[early], add_help=arguments is None, allow_abbrev=False
    )
    add = parser.add_argument
    add("start_url", metavar="START_URL", help="where to start; the crawl stays on its host")
    add("--timeout", type=number(0.001, 86400), default=10, metavar="SECONDS", help="per page (10)")
    add("--user-agent", default=USER_AGENT, metavar="TEXT", help="how the crawler names itself")
    add("--max-pages", type=number(0), metavar="N", help="take at most N URLs from the queue")
    add("--max-depth", type=number(0), metavar="N", help="stay within N clicks of the start")
    add("--quiet", action="store_true", help="print only the errors and the counts")
    add_options(parser)
    names = early.parse_known_args(arguments)[0].addons
    host = load_addons(names, parser) if names else None

    options, unknown = parser.parse_known_args(arguments)
    try:
        check_options(options, unknown)
    except ValueError as error:
        parser.error(str(error))
    return options, host


# Most crawlers never edit anything below this line, so you can stop reading here.

# ---- Checking the options ----


def check_options(options: argparse.Namespace, unknown: list[str]) -> None:
    """Raise ValueError if the options are unusable. No value is echoed: it may be a password."""
    if unknown:
        flags = [word.partition("=")[0] for word in unknown if word.startswith("-")]
        problem = f"unrecognized: {' '.join(flags) or 'a second START_URL'} (see --help)"
        entry = addons_entry()
        raise ValueError((entry and entry.missing_addons(flags)) or problem)
    options.start_route = route[0] if (route := ROUTE.search(options.start_url.strip())) else ""
    options.start_url = checked_start_url(options.start_url.strip())
    if not re.fullmatch("[!-~]([ -~]*[!-~])?", options.user_agent):
        raise ValueError("--user-agent must be one line of ASCII, with no space at either end")
    allow_open_files(options.workers)


def checked_start_url(typed: str) -> str:
    has_password = re.match(r"(\w+:[/\\]*)?[^/?#]*:[^/?#]*@", typed)
    if has_password:
        raise ValueError(
            "START_URL must not hold a password: use --with access --auth USER:PASSWORD"
        )
    if url := resolve(typed):
        return url
    starts_with_host = re.fullmatch(r"[\w.-]+(:\d+)?([/?#][^@]*)?", typed)
    if starts_with_host and resolve(f"https://{typed}"):
        raise ValueError(f"START_URL is not an http or https URL: try https://{typed}")
    raise ValueError("START_URL is not an http or https URL")


def allow_open_files(workers: int) -> None:
    """Raise the limit on open files as far as the workers may need, since sockets count too."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * workers + 256  # a worker may keep connections to several origins
        allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        if allowed < workers + 40:  # the rest are for the program itself
            raise ValueError(f"--workers {workers} needs more open files than ulimit -n allows")
        if 0 <= soft < allowed:
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def number(low: float, high: float = 1e9) -> Callable[[str], float]:
    """Return an argparse type for numbers in a range, whole ones if `low` is whole."""

    def number(text: str) -> float:
        if not low <= (value := type(low)(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high:,.0f}")
        return value

    return number


def load_addons(names: list[str], parser: argparse.ArgumentParser) -> Any:
    """Return the host that runs these add-ons."""
    if not (entry := addons_entry()):
        here = Path(__file__).resolve().parent
        parser.error(f"add-ons need the project's addons folder, 1.1 or later: copy it into {here}")
    return entry.load(names, parser)


def addons_entry() -> Any:
    """Import the addons folder that is beside this script, or one above it, if there is one."""
    here = Path(__file__).resolve().parent
    folders = [str(path) for path in (here, here.parent) if (path / "addons/_core").is_dir()]
    if not folders:
        return None
    if folders[0] not in sys.path:
        sys.path.insert(0, folders[0])
    sys.modules["crawl"] = sys.modules[__name__]  # add-ons import this script by that name
    return import_module("addons._host")


# ---- Inside another program ----


class RaisingParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def as_arguments(flags: dict[str, Any]) -> Iterator[str]:
    """Spell keywords as flags: `max_pages=5` is `--max-pages=5`, and a list repeats its flag."""
    for name, given in flags.items():
        flag = "--with" if name == "addons" else f"--{name.replace('_', '-')}"
        for value in given if isinstance(given, list | tuple | set) else [given]:
            if value is not None and value is not False:
                yield flag if value is True else f"{flag}={value}"


@contextmanager
def prepared_crawl(
    start_url: str, scrape: Scraper | None, flags: dict[str, Any]
) -> Iterator[tuple[CrawlState, Fetcher]]:
    """Set up a run and finish it, however the block ends. Raise where the command would exit."""
    if scrape is not None and not callable(scrape):
        raise ValueError("scrape must be a function")
    try:
        state, fetcher = build(*parse_options([*as_arguments(flags), "--", str(start_url)]))
        state.reader.scrape = scrape or state.reader.scrape
        why_stopped = "interrupted"
        try:
            yield state, fetcher
            why_stopped = ""
        finally:
            fetcher.close()
            if state.finish(why_stopped) == 1:
                sys.exit("An add-on could not finish: standard error says why.")
    except SystemExit as stop:
        if isinstance(stop.code, str):  # a message from a part that failed
            raise RuntimeError(stop.code) from None
        raise


# ---- Signals ----


@contextmanager
def signals_to(handler: Any) -> Iterator[None]:
    """Send Ctrl-C, SIGTERM and SIGHUP to a handler for a while, if this is the main thread."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)  # the terminal was closed, and this is not under nohup
    with ExitStack() as undo:
        for number in numbers if current_thread() is main_thread() else []:
            previous = signal.signal(number, handler) or signal.SIG_DFL
            undo.callback(signal.signal, number, previous)
        yield


def interrupt(signal_number: int, frame: object) -> None:
    """Turn a signal into an exit with the code that shells expect."""
    if not isinstance(sys.exc_info()[1], SystemExit):  # unless already on the way out
        sys.exit(128 + signal_number)


def abort(state: CrawlState, cause: str | int | None) -> None:
    """Print the summary and exit, without waiting for the pages in flight."""
    code = 1 if isinstance(cause, str) else cause or 0
    with signals_to(drop_stalled_output):
        try:
            if isinstance(cause, str):
                warn(cause)
            verdict = state.finish("failed" if code == 1 else "interrupted")
            code = code or verdict
        finally:
            # In a thread or a notebook the process is not ours to end.
            is_ours = current_thread() is main_thread() and sys.stdout is sys.__stdout__
            (os._exit if is_ours else sys.exit)(code)


# ==== Output: the same in all four templates ====

COLORS = {"visit": "green", "skip": "yellow", "error": "red"}
CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
OTHER_TAG = re.compile(r"<(a|area|i?frame|link|meta|script)\b[^<>]*", re.IGNORECASE)
BEFORE_TARGET = re.compile(r"""^[^;,]*[;,\s]*(url\s*=)?[\s'"]*""", re.IGNORECASE)  # in a refresh
OTHER_WAYS = {  # what a start page may have in place of links, and the hint for it
    "frame, iframe": "It has frames: use --with embedded.",
    "area": "It has an image map: use --with embedded.",
    "link[rel~=next i]": "It has a <link rel=next>: use --with embedded.",
    "meta[http-equiv=refresh i]": "It has a refresh: use --with embedded.",
    "a[href*='#/'], a[href*='#!/']": "It has #/ routes: use a Chrome template and --with routes.",
    "a": "scrape() removed them.",
}
CLOSED_PIPE = errno.EINVAL if sys.platform == "win32" else errno.EPIPE
SIGNAL_EXITS = (129, 130, 143)  # the exit codes after SIGHUP, Ctrl-C and SIGTERM


def say(text: str, label: str = "", file: TextIO | None = None) -> None:
    """Print a line. The text may come from a site, so its control characters are spelled out."""
    file = file or sys.stdout
    leaving = sys.exc_info()[1]
    if isinstance(leaving, SystemExit) and leaving.code in SIGNAL_EXITS:
        drop_stalled_output()
    try:
        file.write(label + CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n")
        file.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())
        sys.exit(0 if error.errno in (errno.EPIPE, CLOSED_PIPE) else f"Cannot print: {error}")


def warn(text: str) -> None:
    say(text, file=sys.stderr)


def drop_stalled_output(*_: object) -> None:
    """Discard the output if its reader has stopped reading, which would hold up an exit."""
    for descriptor in (1, 2):
        with suppress(OSError):  # Windows cannot tell
            if not select.select([], [descriptor], [], 1)[1]:
                os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def describe(error: BaseException) -> str:
    """Return an exception's kind and message, in the system's words if a connection failed."""
    cause: BaseException | None = error
    while cause and not (isinstance(cause, ConnectionError) and cause.errno):
        cause = cause.__cause__ or cause.__context__
    text = " ".join(str(cause or error).split())
    if cause and sys.platform != "win32":  # there, strerror knows no socket errors
        text = os.strerror(getattr(cause, "errno", 0))
    return f"{type(error).__name__}: {text[:400]}".removesuffix(": ")


def print_page(page: Page) -> None:
    note = page.note
    if page.outcome == "error" and page.referrer:
        note += f"; linked from {page.referrer}"
    label = stylize(page.outcome, fore(COLORS[page.outcome])) + " " * (6 - len(page.outcome))
    say(f"{page.url} ({note})" if note else page.url, label)
    if page.data:
        is_unicode = (sys.stdout.encoding or "utf-8").lower() == "utf-8"
        say("  " + json.dumps(page.data, ensure_ascii=not is_unicode))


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
    for url in [] if state.quiet else sorted(state.external):
        say(f"  {url}")
    if hint := hint_about_start(state, ran_out=not (pending or why_stopped)):
        warn(hint)


def hint_about_start(state: CrawlState, ran_out: bool) -> str:
    """Return why the crawl got no further than its start URL, or "" if it did."""
    start = state.start_page
    if start.url in state.external:
        return f"The start URL redirects to another host. Crawl that instead: {start.url}"
    if start.url in state.rejected:
        return f"The start URL was rejected: {state.rejected[start.url]}."
    if state.taken > 1 or not (ran_out and start.outcome):
        return ""
    if start.note:
        return f"The start URL gave no links to follow: {start.note}."
    why = "The rules rejected them." if state.rejected else why_no_links(state, start)
    return f"The start page has no links to follow. {why}".strip()


def why_no_links(state: CrawlState, page: Page) -> str:
    """Return what a page has in place of links into its site, and how to follow that."""
    soup = pointing_tags(page)
    has_files = False
    for selector, hint in OTHER_WAYS.items():
        for href in map(target_of, soup.select(selector)):
            url = page.resolve(href)
            if not (url and state.is_internal(url)):
                continue
            if not is_crawlable(url):
                has_files = True
            elif url not in state.visited or ROUTE.search(href):
                return hint
    if has_files:
        return "Its links into the site lead to files."
    if soup.script and not HAS_BROWSER:
        return "If JavaScript builds them, use a Chrome template."
    return "It links only to other hosts." if state.external else ""


def pointing_tags(page: Page) -> BeautifulSoup:
    """Return a soup of only the tags that may lead elsewhere. The whole page's can take minutes."""
    header_as_tag = f"<meta http-equiv=refresh content={page.headers.get('refresh', '')!r}"
    tags = [tag[0] for found in MARKUP.finditer(page.html) if (tag := OTHER_TAG.match(found[0]))]
    return make_soup("".join(f"{tag} />" for tag in [header_as_tag, *tags[:9999]]))


def target_of(tag: Tag) -> str:
    """Return the href that a link, a frame or a refresh names."""
    in_refresh = BEFORE_TARGET.sub("", str(tag.get("content", "")))
    return str(tag.get("src") or tag.get("href") or in_refresh)


# ==== Fetching: with an async httpx client ====


class Fetcher:
    """Makes every GET with one shared client."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.session = Session(options)
        self.timer = Timer()

    @cached_property
    def client(self) -> httpx.AsyncClient:
        async def receive(response: httpx.Response) -> None:
            self.session.receive(response)

        settings = self.session.settings
        return httpx.AsyncClient(
            # Given a transport, httpx would ignore the proxy variables.
            transport=None if settings["trust_env"] else PoolPerTask(settings["verify"]),
            limits=httpx.Limits(max_connections=None),
            event_hooks={"response": [receive]},
            **settings,
        )

    async def fetch(self, page: Page) -> None:
        """Make one request. It settles the page, or moves it on to a redirect's target."""
        try:
            await self.get(page)
        except Exception as error:  # httpx lets many kinds through; none may end the crawl
            page.end("error", describe(error), fault_of(error))

    async def get(self, page: Page) -> None:
        await self.download(page)
        read(page)

    async def download(self, page: Page) -> None:
        """Fill in the page's status, headers and body. This parses nothing."""
        request = self.session.request(page.url)
        request.headers.update(page.request_headers)
        with self.timer.timing(self.session.timeout) as attempt:
            async with aclosing(await self.send(request, attempt)) as response:
                page.status, page.headers = response.status_code, response.extensions["headers"]
                if page.wants_body:
                    body = Body(page)
                    async for chunk in response.aiter_raw():
                        body.add(chunk)
                    page.body = body.whole()

    async def send(self, request: httpx.Request, attempt: Attempt) -> httpx.Response:
        """Send a request, and return once the headers are there."""

        async def trace(event: str, info: object) -> None:
            attempt.trace(event)

        request.extensions |= {"trace": trace, "timeout": {}}  # the timer stands in for httpx's
        try:
            return await self.client.send(request, stream=True)
        except httpx.TransportError as error:
            if not attempt.may_repeat(error):
                raise
        return await self.client.send(request, stream=True)

    async def aclose(self) -> None:
        await self.client.aclose()

    def close(self) -> None:
        """After Ctrl-C there is no loop to close connections in: they end with the process."""


class PoolPerTask(httpx.AsyncBaseTransport):
    """Gives each worker a connection pool of its own. One large pool costs quadratic time."""

    def __init__(self, verify: ssl.SSLContext) -> None:
        self.pools: dict[object, httpx.AsyncHTTPTransport]
        self.pools = defaultdict(lambda: httpx.AsyncHTTPTransport(verify))

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self.pools[asyncio.current_task()].handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self.pools.values():
            await pool.aclose()


class Timer:
    """Times requests out. While our own code blocks the loop, its clock all but stands still."""

    TICK = 0.01  # seconds

    def __init__(self) -> None:
        self.now = 0.0
        self.attempts: dict[Any, Attempt] = {}  # by task
        self.is_ticking = False

    @contextmanager
    def timing(self, timeout: float) -> Iterator[Attempt]:
        """Raise a timeout in this task if the attempt misses a deadline within the block."""
        task, attempt = asyncio.current_task(), Attempt(timeout, lambda: self.now)
        self.attempts[task] = attempt
        if not self.is_ticking:
            self.tick(time.monotonic())
        try:
            yield attempt
        except asyncio.CancelledError:
            if task in self.attempts:  # it was not tick() that cancelled it
                raise
            raise attempt.timeout_error() from None
        finally:
            self.attempts.pop(task, None)

    def tick(self, last_tick: float) -> None:
        self.now += min(time.monotonic() - last_tick, 2 * self.TICK)
        for task in [
            task for task, attempt in self.attempts.items() if attempt.deadline < self.now
        ]:
            del self.attempts[task]
            task.cancel()
        self.is_ticking = bool(self.attempts)
        if self.is_ticking:
            asyncio.get_running_loop().call_later(self.TICK, self.tick, time.monotonic())


def between_steps(loop: asyncio.AbstractEventLoop, handler: Any, number: int, frame: Any) -> None:
    """Handle a signal between the loop's steps: within one, a library could swallow the exit."""
    may_block = (run_scrape.__code__, say.__code__)  # but don't wait for these
    if any(caller.f_code in may_block for caller, _ in traceback.walk_stack(frame)):
        handler(number, frame)
    elif loop.is_running():
        # The loop may block in one of them first, so the signal comes again until it is handled.
        reminder = threading.Timer(0.1, repeat_signal, [loop, number])
        reminder.daemon = True
        reminder.start()
        loop.call_soon_threadsafe(reminder.cancel)
        loop.call_soon_threadsafe(handler, number, frame)


def repeat_signal(loop: asyncio.AbstractEventLoop, number: int) -> None:
    if sys.platform != "win32" and loop.is_running():
        signal.pthread_kill(main_thread().ident or 0, number)


def is_in_a_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


# ==== HTTP: the same in threadpool, asyncio and the add-ons ====

TLS_BROKEN_OFF = ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError, ssl.SSLWantReadError


class Session:
    """What all the requests of a run share: client settings, headers and cookies."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.timeout: float = options.timeout
        self.headers = {
            "User-Agent": options.user_agent,
            "Accept": "text/html,*/*;q=0.8",
            "Accept-Encoding": "gzip",
        }
        self.cookies = httpx.Cookies()
        self.cookies.jar.set_policy(CookieRules(strict_ns_domain=CookieRules.DomainStrictNonDomain))
        self.cookie_lock = Lock()
        self.on_request: list[Callable[[str, httpx.Request], None]] = []  # for add-ons
        warnings.filterwarnings("ignore", "http.cookiejar bug")  # its word for an odd cookie
        # Looking for proxies is most of a new client's cost, so do it only if there is one.
        self.settings: dict[str, Any] = {"trust_env": bool(getproxies().keys() - {"no"})}
        try:
            # Loading certificates costs as much as 30 GETs, so all clients share one context.
            self.settings["verify"] = httpx.create_ssl_context()
            if getproxies():  # fail now if their variables are unusable
                httpx.Client(verify=self.settings["verify"]).close()
        except Exception as error:  # its text is left out, since it may hold a password
            names = [name for name in os.environ if re.search("(?i)_proxy$|^ssl_cert_", name)]
            problem = f"Check {', '.join(names)} in the environment ({type(error).__name__})."
            raise ValueError(problem) from None
        # Python 3.13 is stricter than browsers and curl, and would refuse many a private CA.
        self.settings["verify"].verify_flags &= ~ssl.VERIFY_X509_STRICT

    def request(self, url: str) -> httpx.Request:
        timeouts = {"timeout": httpx.Timeout(self.timeout).as_dict()}
        request = httpx.Request("GET", url, headers=self.headers, extensions=timeouts)
        request.headers.encoding = "latin-1"  # a character for each byte: cookies return unchanged
        with self.cookie_lock:
            if self.cookies:
                self.cookies.set_cookie_header(request)
        for adjust in self.on_request:
            adjust(url, request)
        return request

    def receive(self, response: httpx.Response) -> None:
        """Keep a response's cookies, and take its headers before httpx trips on a Location."""
        response.headers.encoding = "latin-1"
        headers = response.extensions["headers"] = dict(response.headers.items())
        if "location" in headers:
            headers["location"] = response.headers.get_list("location")[0]
            del response.headers["location"]
        if "set-cookie" in headers:
            with self.cookie_lock:
                keep_cookies(self.cookies, response)


class Attempt:
    """One request's progress. Connecting, the headers and the body may each take `timeout`."""

    def __init__(self, timeout: float, clock: Callable[[], float]) -> None:
        self.timeout, self.clock = timeout, clock
        self.has_connected = False  # if it never does, it went over a kept connection
        self.begin("headers")

    def begin(self, stage: str) -> None:
        self.stage, self.deadline = stage, self.clock() + self.timeout

    def trace(self, event: str) -> None:
        """Follow the steps that httpx reports."""
        if event.endswith("connect_tcp.started"):
            self.has_connected = True
            self.begin("connect")
        elif event == "http11.send_request_headers.started":
            self.begin("headers")
        elif event == "http11.receive_response_body.started":
            self.begin("body")

    def timeout_error(self) -> Exception:
        if self.stage == "body":
            return TimeoutError("timed out reading the body")
        return (httpx.ConnectTimeout if self.stage == "connect" else httpx.ReadTimeout)("timed out")

    def may_repeat(self, error: Exception) -> bool:
        """Return whether the server had closed a kept connection, and so never answered."""
        was_garbled = any(type(cause).__module__.startswith("h11") for cause in causes(error))
        return not self.has_connected and fault_of(error) == "dropped" and not was_garbled


class Body:
    """Collects and unpacks a body within a limit of size, which httpx does not enforce."""

    def __init__(self, page: Page, timeout: float = math.inf, limit: int = 0) -> None:
        self.page, self.limit = page, limit or MAX_BODY_BYTES
        self.deadline = time.monotonic() + timeout  # for a fetcher that has no Attempt
        self.content = bytearray()
        coding = page.headers.get("content-encoding", "").lower()
        if re.search("br|zstd|,", coding):
            raise ValueError(f"unsupported Content-Encoding: {coding}")
        self.packed = coding in ("gzip", "x-gzip", "deflate")
        self.unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # 32: with either header

    def add(self, chunk: bytes) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError("timed out reading the body")
        if self.packed:
            self.unpack(chunk)
        else:
            self.content += chunk
        if len(self.content) > self.limit:
            raise ValueError(f"body is larger than the limit of {self.limit / 2**20:g} MiB")

    def unpack(self, chunk: bytes) -> None:
        """Gzip data may come in several parts. Anything else after it is ignored."""
        while chunk and len(self.content) <= self.limit:
            if self.unpacker.eof:
                if not chunk.startswith(b"\x1f\x8b"):
                    return
                self.unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
            self.content += self.unpacker.decompress(chunk, self.limit + 1 - len(self.content))
            chunk = self.unpacker.unused_data

    def whole(self) -> bytes:
        if self.packed and self.content and not self.unpacker.eof:
            raise ValueError("the gzip data is cut short")
        return bytes(self.content)

    def read(self) -> None:
        """Hand the body to its page, and read that."""
        self.page.body = self.whole()
        read(self.page)


def fault_of(error: Exception) -> str:
    """Return the word for page.fault. It goes by the exception's type, never by its text."""
    if isinstance(error, httpx.ConnectTimeout):
        return "unreachable"
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return "timeout"
    if isinstance(error, httpx.ConnectError):
        for cause in causes(error):
            if isinstance(cause, socket.gaierror):
                return "dns"
            if isinstance(cause, ssl.SSLError):
                return "dropped" if isinstance(cause, TLS_BROKEN_OFF) else "tls"
        return "connect"
    broke_off = httpx.NetworkError | httpx.RemoteProtocolError | httpx.ProxyError
    return "dropped" if isinstance(error, broke_off) else "unreadable"


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an exception, then the one that led to it, and so on."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


# ---- Cookies, where Python and browsers differ ----

MAX_COOKIES = 180  # for each host, as in Chrome
LOOPBACK = re.compile(r"(.*\.)?localhost|127\.[0-9.]+|::1")


class CookieRules(DefaultCookiePolicy):
    def return_ok_secure(self, cookie: Cookie, request: Request) -> bool:
        """This machine counts as secure, even without https."""
        is_loopback = LOOPBACK.fullmatch(urlsplit(request.full_url).hostname or "")
        return not cookie.secure or request.type == "https" or bool(is_loopback)


def keep_cookies(cookies: httpx.Cookies, response: httpx.Response) -> None:
    for domain, count in Counter(cookie.domain for cookie in cookies.jar).items():
        if count > MAX_COOKIES:  # those with the shortest paths are the most used, so they stay
            theirs = [cookie for cookie in cookies.jar if cookie.domain == domain]
            cookies.jar.clear(domain)
            for cookie in sorted(theirs, key=lambda cookie: len(cookie.path))[: MAX_COOKIES - 30]:
                cookies.jar.set_cookie(cookie)
    lines = response.headers.get_list("set-cookie")
    lines = [reword_cookie(line, response.url.host) for line in lines]
    response.headers = httpx.Headers([("set-cookie", line) for line in lines], "latin-1")
    cookies.extract_cookies(response)
    for cookie in cookies.jar:
        cookie.value = cookie.value and cookie.value.removesuffix("\0")


def reword_cookie(line: str, host: str) -> str:
    """Return a Set-Cookie line in a form that Python reads as a browser reads the original."""
    pair, *attributes = (part.strip(" \t") for part in line.split(";"))
    # Python would take the last byte of `à` for a space, and cut it. A NUL guards it for now.
    parts = [f"{pair}\0" if "=" in pair else pair]
    for attribute in attributes:
        name, _, value = (word.strip() for word in attribute.lower().partition("="))
        if name == "expires":  # the year 70 is 1970, and an unreadable date is ignored
            with suppress(ValueError, OverflowError):
                parts.append(f"expires={format_datetime(parsedate_to_datetime(value))}")
        elif not (name == "domain" and value.lstrip(".") == host and "." not in host):
            parts.append(attribute)  # all but `Domain=localhost`, which Python would refuse
    return "; ".join(parts)


# ==== Charset labels: the same in threadpool and asyncio ====

# The script doesn't call these two. They are here for programs that were written for 1.0.


def charset(text: str) -> str:
    """Return the codec that a Content-Type names, or ""."""
    return http_content_type_encoding(text) or ""


def meta_charset(html: str) -> str:
    """Return the codec that a page declares for itself, or ""."""
    return html_body_declared_encoding(html) or ""


# ==== Reading: the same in all four templates ====

Scraper = Callable[[Page], None]


class Reader:
    """The parts that read one run's pages. Add-ons change these, and never the script."""

    def __init__(self) -> None:
        self.inspectors: list[Callable[[Page], None]] = []  # they see an answer before it is read
        self.html_types: list[str] = HTML_TYPES
        self.find_hrefs: Callable[[str], dict[str, list[str]]] = find_hrefs
        self.resolve: Callable[..., str] = resolve
        self.is_crawlable: Callable[[str], bool] = is_crawlable
        self.link_finders: list[Callable[[Page], list[str]]] = []  # for more than <a href>
        self.scrapers: list[Scraper] = []  # they get each HTML page ahead of `scrape`
        self.scrape: Scraper = scrape

    def links(self, page: Page) -> list[str]:
        links = find_links(page.html, page.location or page.url, page.encoding, self)
        for find_more in self.link_finders:
            links = list(dict.fromkeys(links + find_more(page)))
        return links


class Links(list[str]):
    """Notices clear() even while it is empty, as it may be until scrape() clicks."""

    was_cleared = False

    def clear(self) -> None:
        self[:], self.was_cleared = [], True


def read(page: Page, look_again: Callable[[Page], Page] = lambda page: page) -> None:
    """Judge an answer, find its links and scrape it. This makes no request.

    `look_again` returns the page as it is after scrape(), which may have clicked in a browser.
    """
    for inspect in page.reader.inspectors:
        inspect(page)
    if page.outcome or not page.accept(page.status, page.headers):
        return
    if not page.is_html:
        run_scrape(page)
        return
    if page.encoding:  # a browser has decoded the page, and handed it over as UTF-8
        page.html = page.body.decode()
    else:
        page.html, page.encoding = decode(page.body, page.content_type)
    links = page.links = Links(page.reader.links(page))
    before = page.html, page.location
    run_scrape(page)
    later = look_again(page)
    was_left_alone = page.links is links and not links.was_cleared
    if was_left_alone and (later.html, later.location) != before:
        page.links = page.reader.links(later)


def run_scrape(page: Page) -> None:
    """Call scrape(). A mistake in it undoes what it did, but costs neither links nor the crawl."""
    page.end("visit")
    links, found = page.links, page.links.copy()
    try:
        for scraper in page.reader.scrapers if page.html or page.is_html else []:
            scraper(page)
        page.reader.scrape(page)
        if page.data:
            page.data = plain_values(page.data)
        if page.links != found:
            known = set(found)
            chosen = (href if href in known else page.resolve(href) for href in page.links)
            page.links = [url for url in dict.fromkeys(chosen) if url]
    except Exception as error:
        page.end("error", f"scrape failed at line {line_of(error)}: {describe(error)}", "scrape")
        links[:] = found
        page.links, page.data, page.enqueued = links, {}, {}


def plain_values(values: dict[str, Any]) -> Any:
    """Return a copy made of JSON's values. A string from the soup would hold its whole tree."""
    return json.loads(json.dumps(values, default=str), parse_constant=str)


def line_of(error: Exception) -> int | None:
    """Return the last line of scrape(), or of its helpers, that an error passed through."""
    last, *called = traceback.extract_tb(error.__traceback__)
    for frame in called:
        if frame.filename != called[0].filename or frame.name in vars(Page):
            break
        last = frame
    return last.lineno


# ==== Browser rules: the same in all four templates ====

# ---- URLs, by the rules of url.spec.whatwg.org ----

DEFAULT_PORTS = {"http": 80, "https": 443}
SPACE = "".join(map(chr, range(33)))  # and the control characters
URL_PARTS = re.compile(r"^(?:([A-Za-z][A-Za-z0-9+.-]*):)?([^?#]*)(\?[^#]*)?")
HAS_PATH = re.compile(r"[^?#]*[./]")
ROUTE = re.compile(r"#!?/[^#]+")  # a fragment that names a page of an app, and not a section
BREAKS = re.compile(r"[\t\n\r]")
UNSAFE_IN_PATH = re.compile(r'[^!-~]|["<>^`{|}]')
UNSAFE_IN_QUERY = re.compile(r"""[^!-~]+|["'<>]""")
NOT_ASCII = re.compile(r"[^\0-\x7f]")
NOT_FOR_QUERIES = ("utf-16", "replacement", "x-user-defined")  # such pages' queries are UTF-8


def resolve(href: str, base: str = "", encoding: str = "utf-8") -> str:
    """Return the normal form of the URL that an href leads to, or "" if it is not a web URL."""
    if len(href) > 200:  # too long to keep in the cache
        return join_url.__wrapped__(href, base, encoding)
    if HAS_PATH.match(href):  # then only the base's folder counts, which many pages share
        base = base[: base.partition("?")[0].rfind("/") + 1]
    return join_url(href, base, encoding)


@lru_cache(4096)
def join_url(href: str, base: str, encoding: str) -> str:
    scheme, path, query = URL_PARTS.findall(BREAKS.sub("", href.strip(SPACE)))[0]
    # The base is in normal form already. Paths are kept without their first slash.
    base, mark, base_query = base.partition("?")
    base_scheme, _, host, base_path = (base or ":///").split("/", 3)
    scheme = scheme.lower() or base_scheme[:-1]
    path = path.replace("\\", "/")
    if scheme not in DEFAULT_PORTS:
        return ""
    if scheme != base_scheme[:-1] or path.startswith("//"):
        authority, _, path = path.lstrip("/").partition("/")
        host = normal_host(authority, DEFAULT_PORTS[scheme])
    elif path.startswith("/"):
        path = path[1:]
    elif path:
        path = base_path[: base_path.rfind("/") + 1] + path
    else:
        path, query = base_path, query or mark + base_query
    path = escape(remove_dots(path), UNSAFE_IN_PATH)
    if query:
        encoding = "utf-8" if encoding.startswith(NOT_FOR_QUERIES) else encoding
        query = escape(query, UNSAFE_IN_QUERY, encoding)
    return f"{scheme}://{host}/{path}{query}" if host else ""


@lru_cache
def normal_host(authority: str, default_port: int) -> str:
    """Turn `user@Example.COM:80` into `example.com`, and what names no host into ""."""
    parts = re.fullmatch(r"(\[[^%]*\]|[^:]+)(?::([0-9]*))?", authority.rpartition("@")[2])
    if not parts:
        return ""
    try:
        host, port = parts[1], int(parts[2] or default_port)
        if host.startswith("["):
            host = f"[{IPv6Address(host[1:].removesuffix(']'))}]"
        else:
            host = unquote(host)[:999].encode("idna").decode().lower()  # IDNA is slow on long text
            if len(host) > 254 or re.search(r"[\0- #%/:<>?@[\\\]^|\x7f]", host):
                return ""
            if re.search(r"(^|\.)([0-9]+|0x[0-9a-f]*)\.?$", host):  # 127.1 is 127.0.0.1
                host = socket.inet_ntoa(socket.inet_aton(host.removesuffix(".")))
    except (ValueError, OSError):
        return ""
    if not host or port > 65535:
        return ""
    return host if port == default_port else f"{host}:{port}"


def remove_dots(path: str) -> str:
    """Turn `a/./b/../c` into `a/c`."""
    kept: list[str] = []
    for segment in path.split("/"):
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/".join([*kept, ""] if dots in (".", "..") else kept)


def escape(text: str, unsafe: re.Pattern[str], encoding: str = "utf-8") -> str:
    """Percent-encode the characters that `unsafe` matches."""
    return unsafe.sub(lambda match: quote(match[0], "", encoding, "xmlcharrefreplace"), text)


def host_of(url: str) -> str:
    return url.split("/", 3)[2]


def is_crawlable(url: str) -> bool:
    """Return whether there is a URL, and its extension is not an ignored one."""
    return bool(url) and url.partition("?")[0].rpartition(".")[2].lower() not in IGNORED_EXTENSIONS


# ---- Markup ----

# Building a page's whole tree is many times slower than stepping through it with this pattern.
# Each branch runs to its closing mark or to the end of the page, so the time stays linear.
# The bounds of 999 keep the memory small.
ATTRIBUTE = r"""[^\s/>][^\s/>=]*(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*))?"""
ATTRIBUTES = rf"(?:[\s/]*{ATTRIBUTE}){{0,999}}[\s/]*"
BEFORE_HREF = rf"(?:[\s/]*(?!href[\s/>=]){ATTRIBUTE}){{0,999}}[\s/]*"
NAME_ENDS = r"(?=[\s/>])"
RAW_TEXT = "script|style|title|textarea|template|iframe|noembed|noframes|xmp|plaintext"
COMMON_TAG = r'<(?:/[a-z]+|(?:span|code|em|li|p|div|td|tr|dt|dd|ul)(?:\ class="[^"]*")?)>'
MARKUP = re.compile(
    rf"""<(?:
      (?P<name>a|base) {NAME_ENDS} {BEFORE_HREF}        # a link,
        (?P<href>{ATTRIBUTE})? {ATTRIBUTES}             #   with its first href,
        (?P<closed>>?)                                  #   unless the page ends inside it
    | (?:title|style)\s*/>                              # empty, in inline SVG
    | (?P<raw>{RAW_TEXT}) {NAME_ENDS} {ATTRIBUTES}      # an element whose content is only text,
        .*? (?=</(?P=raw){NAME_ENDS}|\Z)                #   up to its end tag
    | /?[a-z][^\s/>]* {ATTRIBUTES}                      # any other tag
    | !--(?:-?>|.*?(?:--!?>|\Z))                        # a comment
    | [!?/][^>]*                                        # a doctype or stray markup
    ) (?-i:[^<]*{COMMON_TAG}){{0,999}}                  # a shortcut, which halves the time
    """,
    re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
BASE_TAG = re.compile("<base", re.IGNORECASE)
FRAGMENT = re.compile(r"""#(?<!&#)[^"'>]+""")  # most links of a long page differ only here
ENTITY = re.compile("&([A-Za-z0-9]+[;=]?|#[0-9]{99})")


def find_links(
    html: str, url: str, encoding: str = "utf-8", reader: Reader | None = None
) -> list[str]:
    """Return the distinct URLs that a page links to, in order."""
    reader = reader or Reader()
    found = reader.find_hrefs(html)
    base = base_url(found["base"], url, encoding)
    links = (resolve(href, base, encoding) for href in found["a"] if href.lstrip(SPACE)[:1] != "#")
    return [link for link in dict.fromkeys(links) if reader.is_crawlable(link)]


def base_url(hrefs: list[str], url: str, encoding: str) -> str:
    """Return where the first of a page's <base> hrefs leads, or else the page's own URL."""
    base = (hrefs and resolve(hrefs[0], url, encoding)) or url
    if len(base) > MAX_URL_LENGTH:  # every link would repeat it
        raise ValueError(f"<base> is longer than the limit of {MAX_URL_LENGTH} characters")
    return base


def find_hrefs(html: str) -> dict[str, list[str]]:
    """Return the hrefs of a page's `a` tags and of its `base` tags, as far as their fragments."""
    return read_hrefs(link_tags(html))


def link_tags(html: str) -> str:
    """Boil a page down to its distinct `a` and `base` tags, each with its href alone."""
    found = [(name, href) for name, href, closed, _ in MARKUP.findall(html) if href and closed]
    # The space after the = keeps html.parser from reading `href==x` as `href=x`.
    tags = (f"<{name} {href.replace('=', '= ', 1)}>" for name, href in dict.fromkeys(found))
    return "".join(dict.fromkeys(FRAGMENT.sub("#", tag) for tag in tags))


def read_hrefs(tags: str) -> dict[str, list[str]]:
    """Return the hrefs of the `a` tags and of the `base` tags."""
    # html.parser would take the `&copy=1` in a query for an entity.
    tags = ENTITY.sub(lambda match: match[0] if match[1] in html5 else f"&amp;{match[1]}", tags)
    hrefs = Hrefs()
    BeautifulSoup(tags, "html.parser", parse_only=hrefs)
    return hrefs.found


class Hrefs(SoupStrainer):
    """Notes each href that BeautifulSoup reads, and spares it building a tree."""

    def __init__(self) -> None:
        super().__init__(True)
        self.found: dict[str, list[str]] = {"a": [], "base": []}

    def allow_tag_creation(self, nsprefix: str | None, name: str, attrs: Any) -> bool:
        self.found[name].append(attrs.get("href", ""))
        return False


def make_soup(html: str) -> BeautifulSoup:
    try:
        return BeautifulSoup(html, "html.parser")
    except (ParserRejectedMarkup, ValueError):  # html.parser gives up on `<![foo]>` and `&#999...`
        return BeautifulSoup(re.sub(r"<!(?=\[)|&#(?=[0-9]{99})", r"\g<0> ", html), "html.parser")


# ---- Encodings ----


def decode(body: bytes | bytearray, content_type: str) -> tuple[str, str]:
    """Return a page's text and its encoding, chosen as a browser chooses it."""
    try:
        encoding, text = html_to_unicode(content_type, bytes(body))
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as panic:  # w3lib's native part raises one that is not an Exception
        raise ValueError(f"cannot decode the page: {panic}") from None
    return text, encoding


def web_codec(label: str) -> str:
    """Return the codec that a browser means by a charset label, or ""."""
    return resolve_encoding(label) or ""


if __name__ == "__main__":
    main()
