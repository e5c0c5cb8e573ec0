"""Crawl one site with asyncio.

    python crawl.py https://example.com

Put your own code in scrape(), just below. `--help` lists the options.
"""

# /// script
# requires-python = ">=3.10"
# dependencies = ["httpx>=0.28.1", "beautifulsoup4>=4.13.4", "colored>=2.3.0", "sniffio>=1.3.1"]
# ///

from __future__ import annotations

import argparse
import asyncio
import codecs
import json
import os
import re
import signal
import socket
import ssl
import sys
import time
import traceback
import warnings
import zlib
from asyncio import new_event_loop
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from html.entities import html5
from importlib import import_module
from ipaddress import IPv6Address
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote, unquote
from urllib.request import getproxies

import httpx
from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer
from colored import fore, stylize

# ==== Make it yours ====

USER_AGENT = "crawler-templates/1.0"
HTML_TYPES = ["text/html"]
IGNORED_EXTENSIONS = {"css", "js", "png", "jpg", "jpeg", "gif", "webp", "pdf", "docx", "xlsx"}
MAX_BODY_BYTES = 32 * 2**20
MAX_URL_LENGTH = 8000
MAX_REDIRECTS = 10
ADDONS: tuple[str, ...] = ()  # loaded on every run, as if named by --with


def scrape(page: Page) -> None:
    """Take what you want from an HTML page. Be quick: the event loop waits meanwhile.

    For example:  page.data["title"] = page.soup.title.string
    """


# ==== Engine: asyncio worker tasks ====


def crawl(state: CrawlState, fetcher: Fetcher) -> None:
    loop = new_event_loop()  # not asyncio.run: after Ctrl-C it would wait for slow name look-ups
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, partial(between_steps, loop, signal.getsignal(number)))
    loop.run_until_complete(run_workers(state, fetcher))
    loop.close()


def between_steps(loop: asyncio.AbstractEventLoop, handler: Any, number: int, frame: Any) -> None:
    """Handle a signal between the loop's steps: within one, a library could swallow the exit."""
    if any(caller.f_code is run_scrape.__code__ for caller, _ in traceback.walk_stack(frame)):
        handler(number, frame)  # but don't wait for a slow scrape()
    elif loop.is_running():
        loop.call_soon_threadsafe(handler, number, frame)


async def run_workers(state: CrawlState, fetcher: Fetcher) -> None:
    """Tasks take turns in one thread, so each may change the state between two awaits."""
    todo: asyncio.Queue[Page | None] = asyncio.Queue()

    def hand_out() -> None:
        for page in state.claim():
            todo.put_nowait(page)
        if not state.running:
            todo.put_nowait(None)  # the end: each worker passes it on to the next

    async def work() -> None:
        while page := await todo.get():
            await fetcher.fetch(page)
            while state.follow(page):
                await fetcher.fetch(page)
            state.record(page)
            hand_out()
        todo.put_nowait(None)

    hand_out()
    await asyncio.gather(*(work() for _ in range(state.workers)))
    await fetcher.aclose()


class Fetcher:
    """Makes every GET with one shared client."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.session = Session(options)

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
        try:
            await self.get(page)
        except Exception as error:  # httpx lets many kinds through; none may end the crawl
            page.end("error", describe(error))

    async def get(self, page: Page) -> None:
        response = await self.client.send(self.session.request(page.url), stream=True)
        try:
            if not page.accept(response.status_code, response.extensions["headers"]):
                return
            body = Body(page, self.session.timeout)
            async for chunk in response.aiter_raw():
                body.add(chunk)
        finally:
            await response.aclose()
        body.read()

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


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workers", type=number(1, 9999), default=10, metavar="N", help="pages in flight (10)")


# ==== HTTP: the same in threadpool and asyncio ====

# A browser ignores a date with no English month. Python would drop the whole cookie.
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
UNREADABLE_EXPIRY = re.compile(rf";\s*expires=(?![^;]*({MONTH}))[^;]*", re.IGNORECASE)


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
        warnings.filterwarnings("ignore", "http.cookiejar bug")  # its word for an odd cookie
        try:
            # Loading certificates costs as much as 30 GETs, so all clients share one context.
            self.settings: dict[str, Any] = {"verify": httpx.create_ssl_context()}
            httpx.Client(**self.settings).close()  # fails now if the environment is unusable
        except Exception as error:
            names = [name for name in os.environ if re.search("(?i)_proxy$|^ssl_cert_", name)]
            warn(f"Check {', '.join(names)} in the environment ({type(error).__name__}).")
            sys.exit(2)  # without the error's text, which may hold a password
        # Looking for proxies is most of a new client's cost, so do it only if there is one.
        self.settings["trust_env"] = bool(getproxies().keys() - {"no"})

    def request(self, url: str) -> httpx.Request:
        timeouts = {"timeout": httpx.Timeout(self.timeout).as_dict()}
        request = httpx.Request("GET", url, headers=self.headers, extensions=timeouts)
        request.headers.encoding = "latin-1"  # a character for each byte: cookies return unchanged
        if self.cookies:
            self.cookies.set_cookie_header(request)
        return request

    def receive(self, response: httpx.Response) -> None:
        """Keep a response's cookies, and take its headers before httpx trips on a Location."""
        response.headers.encoding = "latin-1"
        headers = response.extensions["headers"] = dict(response.headers.items())
        if "location" in headers:
            headers["location"] = response.headers.get_list("location")[0]
            del response.headers["location"]
        if cookies := response.headers.get_list("set-cookie"):
            lines = [("set-cookie", UNREADABLE_EXPIRY.sub("", cookie)) for cookie in cookies]
            response.headers = httpx.Headers(lines, "latin-1")
            self.cookies.extract_cookies(response)


class Body:
    """Collects a page within the limits of time and size, which httpx does not enforce."""

    def __init__(self, page: Page, timeout: float) -> None:
        self.page = page
        self.deadline = time.monotonic() + timeout
        self.content = bytearray()
        coding = page.headers.get("content-encoding", "").lower()
        if re.search("br|zstd|,", coding):
            raise ValueError(f"unsupported Content-Encoding: {coding}")
        self.packed = coding in ("gzip", "x-gzip", "deflate")
        self.unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # 32: with either header

    def add(self, chunk: bytes) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError("timed out reading the body")
        if not self.packed:
            self.content += chunk
        elif not self.unpacker.eof:
            self.content += self.unpacker.decompress(chunk, MAX_BODY_BYTES + 1 - len(self.content))
        if len(self.content) > MAX_BODY_BYTES:
            raise ValueError(f"body is larger than the limit of {MAX_BODY_BYTES / 2**20:g} MiB")

    def read(self) -> None:
        """Decode the whole body, scrape it and find its links."""
        if self.packed and self.content and not self.unpacker.eof:
            raise ValueError("the gzip data is cut short")
        page = self.page
        page.html, encoding = decode(self.content, page.content_type)
        run_scrape(page)
        page.links = find_links(page.html, page.url, encoding)


BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


def decode(body: bytearray, content_type: str) -> tuple[str, str]:
    """Return a page's text and its encoding, chosen as a browser chooses it."""
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if body.startswith(mark):
            return body[len(mark) :].decode(encoding, "replace"), encoding
    if encoding := charset(content_type) or meta_charset(body[:65536].decode("latin-1")):
        return body.decode(encoding, "replace"), encoding
    try:
        return body.decode(), "utf-8"
    except UnicodeDecodeError:
        return body.decode("cp1252", "replace"), "cp1252"


def meta_charset(html: str) -> str:
    for match in MARKUP.finditer(html):
        if (tag := match[0].lower().partition(">")[0]).startswith("<meta"):
            for attribute in re.findall(ATTRIBUTE, tag):
                declares = attribute.startswith("charset") or "content-type" in tag
                if declares and (encoding := charset(attribute)):
                    return "utf-8" if encoding.startswith("utf-16") else encoding
    return ""


def charset(text: str) -> str:
    label = re.search(r"""charset\s*=["'\s]*([\w:.-]+)""", text, re.ASCII | re.IGNORECASE)
    return web_codec(label[1]) if label else ""


# ==== Core: the same in all four templates ====

# ---- Pages and the state of the crawl ----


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
    links: list[str] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)
    driver: Any = None  # in the Chrome templates, the live browser

    @cached_property
    def soup(self) -> BeautifulSoup:
        return BeautifulSoup(self.html, "html.parser")

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    @property
    def first_url(self) -> str:
        return self.hops[0][0] if self.hops else self.url

    def end(self, outcome: str, note: str = "") -> None:
        self.outcome, self.note = outcome, note

    def accept(self, status: int, headers: dict[str, str]) -> bool:
        """Judge a response by its head. Return whether its body is a page to read."""
        self.status, self.headers = status, headers
        if status in (301, 302, 303, 307, 308) and headers.get("location"):
            self.redirect(escape(headers["location"], NOT_ASCII, "latin-1"))
        elif not 200 <= status < 300:
            self.end("error", f"HTTP {status}")
        elif status in (204, 205):
            self.end("skip", f"no content: HTTP {status}")
        elif not any(kind in self.content_type.lower() for kind in HTML_TYPES):
            self.end("skip", f"not HTML: {self.content_type.partition(';')[0] or 'no type given'}")
        else:
            return True
        return False

    def redirect(self, location: str) -> None:
        """Move on to a redirect's target. If the chain ends here, its first URL takes the blame."""
        target = resolve(location, self.url)
        self.hops.append((self.url, self.status))
        if len(self.hops) > MAX_REDIRECTS:
            self.end("error", f"more than {MAX_REDIRECTS} redirects")
        elif not is_crawlable(target):
            self.end("skip", f"redirects to {target or location}")
        self.url, self.status, self.headers = target, 0, {}
        if self.outcome:
            self.url, self.status = self.hops[0]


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
        self.taken = self.errors = 0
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
            yield Page(url, depth, referrer)

    def follow(self, page: Page) -> bool:
        """Return whether a redirect has moved the page to a URL that is to be fetched."""
        return not page.outcome and not self.refuse(page.url, page.depth)

    def record(self, page: Page) -> None:
        """Report a fetched page and queue its links."""
        if page.depth == 0:
            self.start_page = page
        if page.url != page.first_url:
            first = Page(page.first_url, page.depth, page.referrer, status=page.hops[0][1])
            first.end("skip", f"redirects to {page.url}")
            self.report(first)
            self.add(page.url, page.depth, page.referrer)
            if not (page.outcome and page.url in self.queue):
                return  # the target is refused, or was claimed already
            self.running[page.url] = page.depth
            del self.queue[page.url]
        for link in page.links:
            self.add(link, page.depth + 1, page.url)
        self.report(page)

    def report(self, page: Page) -> None:
        self.running.pop(page.url, None)
        self.visited.add(page.url)
        self.errors += page.outcome == "error"
        print_page(page)

    def finish(self, why_stopped: str) -> int:
        """End the run and return its exit code."""
        print_summary(self, why_stopped)
        return 0


def run_scrape(page: Page) -> None:
    """Call scrape(). A mistake in it costs the page's data, but not its links or the crawl."""
    page.end("visit")
    try:
        scrape(page)
        if page.data:  # keep plain values only: a string from the soup holds its whole tree
            page.data = json.loads(json.dumps(page.data, default=str), parse_constant=str)
    except Exception as error:
        ours = [at for at in traceback.extract_tb(error.__traceback__) if at.filename == __file__]
        page.end("error", f"scrape failed at line {ours[-1].lineno}: {describe(error)}")
        page.data = {}


# ---- URLs, by the rules of url.spec.whatwg.org ----

DEFAULT_PORTS = {"http": 80, "https": 443}
SPACE = "".join(map(chr, range(33)))  # and the control characters
URL_PARTS = re.compile(r"^(?:([A-Za-z][A-Za-z0-9+.-]*):)?([^?#]*)(\?[^#]*)?")
BREAKS = re.compile(r"[\t\n\r]")
UNSAFE_IN_PATH = re.compile(r'[^!-~]|["<>^`{|}]')
UNSAFE_IN_QUERY = re.compile(r"""[^!-~]+|["'<>]""")
NOT_ASCII = re.compile(r"[^\0-\x7f]")


def resolve(href: str, base: str = "", encoding: str = "utf-8") -> str:
    """Return the normal form of the URL that an href leads to, or "" if it is no web address."""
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
    kept: list[str] = []
    for segment in path.split("/"):
        dots = segment.lower().replace("%2e", ".")
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    return "/".join([*kept, ""] if dots in (".", "..") else kept)


def escape(text: str, unsafe: re.Pattern[str], encoding: str = "utf-8") -> str:
    return unsafe.sub(lambda match: quote(match[0], "", encoding, "xmlcharrefreplace"), text)


def host_of(url: str) -> str:
    return url.split("/", 3)[2]


def is_crawlable(url: str) -> bool:
    return bool(url) and url.partition("?")[0].rpartition(".")[2].lower() not in IGNORED_EXTENSIONS


# ---- Links ----

# Building a page's whole tree is many times slower than stepping through it with this pattern.
# Each branch runs to its closing mark or to the end of the page, so the time stays linear.
# The bounds of 999 keep the memory small.
ATTRIBUTE = r"""[^\s/>][^\s/>=]*(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*))?"""
ATTRIBUTES = rf"(?:[\s/]*{ATTRIBUTE}){{0,999}}[\s/]*"
RAW_TEXT = "script|style|title|textarea|template|iframe|noembed|noframes|xmp|plaintext"
COMMON_TAG = r'<(?:/[a-z]+|(?:span|code|em|li|p|div|td|tr|dt|dd|ul)(?:\ class="[^"]*")?)>'
MARKUP = re.compile(
    rf"""<(?:
      (a|base)(?=[\s/>])                                            # a link, with its first href
        (?:[\s/]*(?!href[\s/>=]){ATTRIBUTE}){{0,999}} [\s/]* ({ATTRIBUTE})? {ATTRIBUTES} (>?)
    | (?:title|style)\s*/>                                          # empty, in inline SVG
    | ({RAW_TEXT})(?=[\s/>]) {ATTRIBUTES} .*? (?=</\4[\s/>]|\Z)     # tags in these are not live
    | /?[a-z][^\s/>]* {ATTRIBUTES}                                  # any other tag
    | !--(?:-?>|.*?(?:--!?>|\Z))                                    # a comment
    | [!?/][^>]*                                                    # a doctype or stray markup
    ) (?-i:[^<]*{COMMON_TAG}){{0,999}}                              # a shortcut: half the time
    """,
    re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
FRAGMENT = re.compile(r"""#(?<!&#)[^"'>]+""")  # most links of a long page differ only here
ENTITY = re.compile("&([A-Za-z0-9]+[;=]?|#[0-9]{99})")


class Hrefs(SoupStrainer):
    """Notes each href that BeautifulSoup reads, and spares it building a tree."""

    def __init__(self) -> None:
        super().__init__(True)
        self.found: dict[str, list[str]] = {"a": [], "base": []}

    def allow_tag_creation(self, nsprefix: str | None, name: str, attrs: Any) -> bool:
        self.found[name].append(attrs.get("href", ""))
        return False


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


def find_links(html: str, url: str, encoding: str = "utf-8") -> list[str]:
    """Return the distinct URLs that a page links to, in order."""
    found = read_hrefs(link_tags(html))
    encoding = "utf-8" if encoding.startswith("utf-16") else encoding  # of the links' queries
    base = (found["base"] and resolve(found["base"][0], url, encoding)) or url
    if len(base) > MAX_URL_LENGTH:  # every link would repeat it
        raise ValueError(f"<base> is longer than the limit of {MAX_URL_LENGTH} characters")
    links = (resolve(href, base, encoding) for href in found["a"] if href.lstrip(SPACE)[:1] != "#")
    return [link for link in dict.fromkeys(links) if is_crawlable(link)]


# ---- Encodings ----

# On the web, these names stand for a larger or a more exact encoding.
WEB_MEANING = {
    "ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "utf-16": "utf-16-le",
    "gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "euc_kr": "cp949",
    "shift_jis": "cp932", "tis-620": "cp874", "iso8859-11": "cp874",
}  # fmt: skip
WEB_CODECS = re.compile(r"utf-(8|16)|iso8859|cp(125|866|874|932|949)|koi8|mac|gb|big5|.*_jp$")


def web_codec(label: str) -> str:
    """Return the codec that a browser means by a charset label, or ""."""
    label = label.lower().removeprefix("x-").removesuffix("-i").replace("windows-31j", "sjis")
    try:
        name = codecs.lookup(label.replace("windows-", "cp")).name
    except LookupError:
        return ""
    name = WEB_MEANING.get(name, name)
    return name if WEB_CODECS.match(name) else ""


# ---- Output ----

COLORS = {"visit": "green", "skip": "yellow", "error": "red"}
CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def say(text: str, label: str = "", file: TextIO | None = None) -> None:
    """Print a line. The text may come from a site, so its control characters are spelled out."""
    file = file or sys.stdout
    try:
        file.write(label + CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n")
        file.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())
        sys.exit(0 if isinstance(error, BrokenPipeError) else f"Cannot print: {error}")


def warn(text: str) -> None:
    say(text, file=sys.stderr)


def describe(error: BaseException) -> str:
    """Return an exception's kind and message, in the system's words if a connection failed."""
    cause: BaseException | None = error
    while cause and not (isinstance(cause, ConnectionError) and cause.errno):
        cause = cause.__cause__ or cause.__context__
    text = os.strerror(getattr(cause, "errno", 0)) if cause else " ".join(str(error).split())
    return f"{type(error).__name__}: {text[:400]}".removesuffix(": ")


def print_page(page: Page) -> None:
    note = page.note
    if page.outcome == "error" and page.referrer:
        note += f"; linked from {page.referrer}"
    label = stylize(page.outcome, fore(COLORS[page.outcome])) + " " * (6 - len(page.outcome))
    say(f"{page.url} ({note})" if note else page.url, label)
    if page.data:
        say("  " + json.dumps(page.data, ensure_ascii=sys.stdout.encoding != "utf-8"))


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
    for url in sorted(state.external):
        say(f"  {url}")

    start, stuck = state.start_page, state.taken <= 1 and not (pending or why_stopped)
    if start.url in state.external:
        warn(f"The start URL redirects to another host. Crawl that instead: {start.url}")
    elif start.url in state.rejected:
        warn(f"The start URL was rejected: {state.rejected[start.url]}.")
    elif stuck and start.note:
        warn(f"The start URL gave no links to follow: {start.note}.")
    elif stuck and start.outcome:
        why = "They may need JavaScript, or be # routes, which are not crawled."
        why = "The rules rejected them." if state.rejected else why
        warn(f"The start page has no links to follow. {why}")


# ---- Command line ----


def number(low: float, high: float = 1e9) -> Callable[[str], float]:
    """Return an argparse type for numbers in a range, whole ones if `low` is whole."""

    def number(text: str) -> float:
        if not low <= (value := type(low)(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high:,.0f}")
        return value

    return number


def parse_options() -> tuple[argparse.Namespace, Any]:
    """Return the options, and the add-on host if any add-on is named."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument(
        "--with", dest="addons", action="append", default=[*ADDONS], metavar="NAME[,NAME]",
        help="load add-ons, by name or by path",
    )  # fmt: skip
    about = (__doc__ or "").partition("\n")[0]
    parser = argparse.ArgumentParser(description=about, parents=[early], allow_abbrev=False)
    add = parser.add_argument
    add("start_url", metavar="START_URL", help="where to start; the crawl stays on its host")
    add("--timeout", type=number(0.001, 86400), default=10, metavar="SECONDS", help="per page (10)")
    add("--user-agent", default=USER_AGENT, metavar="TEXT", help="how the crawler names itself")
    add("--max-pages", type=number(0), metavar="N", help="take at most N URLs from the queue")
    add("--max-depth", type=number(0), metavar="N", help="stay within N clicks of the start")
    add_options(parser)
    names = early.parse_known_args()[0].addons
    host = load_addons(names, parser) if names else None

    options, unknown = parser.parse_known_args()
    if unknown:  # values are not echoed, here or below: they may be passwords
        flags = [word.partition("=")[0] for word in unknown if word.startswith("-")]
        parser.error(f"unrecognized: {' '.join(flags) or 'a second START_URL'} (see --help)")
    typed, options.start_url = options.start_url.strip(), resolve(options.start_url)
    if re.match(r"(\w+:[/\\]*)?[^/?#]*:[^/?#]*@", typed):
        parser.error("START_URL must not hold a password: use --with access --auth USER:PASSWORD")
    if not options.start_url:
        bare = re.fullmatch(r"[\w.-]+(:\d+)?([/?#][^@]*)?", typed) and resolve(f"https://{typed}")
        parser.error(f"START_URL is no http or https URL{f': try https://{typed}' if bare else ''}")
    if not re.fullmatch("[!-~]([ -~]*[!-~])?", options.user_agent):
        parser.error("--user-agent must be one line of ASCII, with no space at either end")
    return options, host


def load_addons(names: list[str], parser: argparse.ArgumentParser) -> Any:
    here = Path(__file__).resolve().parent
    folders = [str(path) for path in (here, here.parent) if (path / "addons/_host.py").exists()]
    if not folders:
        parser.error(f"add-ons need the project's addons folder: copy it into {here}")
    sys.path.insert(0, folders[0])
    sys.modules["crawl"] = sys.modules[__name__]  # add-ons import this script by that name
    return import_module("addons._host").Host(names, parser)


def interrupt(signal_number: int, frame: object) -> None:
    if not isinstance(sys.exc_info()[1], SystemExit):  # unless already on the way out
        sys.exit(128 + signal_number)


def run(state: CrawlState, fetcher: Fetcher) -> None:
    try:
        state.start()
        crawl(state, fetcher)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # nothing may cut the clean-up short
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        fetcher.close()


def abort(state: CrawlState, cause: str | int | None) -> None:
    """Print the summary and exit, without waiting for the pages in flight."""
    code = 1 if isinstance(cause, str) else cause or 0
    try:
        if isinstance(cause, str):
            warn(cause)
        verdict = state.finish("failed" if code == 1 else "interrupted")
        code = code or verdict
    finally:
        os._exit(code)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGTERM, interrupt)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, interrupt)  # the terminal was closed
    options, host = parse_options()
    state, fetcher = host.build(options) if host else (CrawlState(options), Fetcher(options))
    try:
        run(state, fetcher)
    except SystemExit as stop:  # a signal, a closed pipe, or a message from a part that failed
        abort(state, stop.code)
    sys.exit(state.finish(""))


if __name__ == "__main__":
    main()
