"""Crawl one site in Chrome, one page at a time.

    python crawl.py https://example.com

Put your own code in scrape(), just below. `--help` lists the options.
"""

# /// script
# requires-python = ">=3.10"
# dependencies = [
#     "selenium>=4.32.0", "webdriver-manager>=4.0.2", "beautifulsoup4>=4.13.4", "colored>=2.3.0"
# ]
# ///

from __future__ import annotations

import argparse
import codecs
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from html.entities import html5
from importlib import import_module
from ipaddress import IPv6Address
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer
from colored import fore, stylize
from selenium.common import WebDriverException
from selenium.webdriver import ChromeOptions, ChromeService, Proxy, Remote
from selenium.webdriver.remote.client_config import ClientConfig

# ==== Make it yours ====

USER_AGENT = "crawler-templates/1.0"
HTML_TYPES = ["text/html"]
IGNORED_EXTENSIONS = {"css", "js", "png", "jpg", "jpeg", "gif", "webp", "pdf", "docx", "xlsx"}
MAX_URL_LENGTH = 8000
MAX_REDIRECTS = 10
MAX_SETTLE_SECONDS = 2  # the longest wait for a page's own timers and requests
ADDONS: tuple[str, ...] = ()  # loaded on every run, as if named by --with


def scrape(page: Page) -> None:
    """Take what you want from an HTML page.

    For example:  page.data["title"] = page.soup.title.string
    page.driver is the live browser. Links that you reveal with it are followed.
    """


# ==== Engine: one page after another ====


def crawl(state: CrawlState, fetcher: Fetcher) -> None:
    """Chrome follows redirects by itself, so one fetch settles each page."""
    while page := next(state.claim(), None):
        fetcher.fetch(page)
        state.record(page)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(workers=1, reuse=True)
    add_chrome_options(parser)


# ==== Chrome: the same in selenium and selenium-threaded ====

# ---- Starting and stopping browsers ----

# The first would pass for a redirect. The others only cost time: a second of CPU at each start.
UNWANTED_FEATURES = "HttpsUpgrades,WebUIOmniboxPopup,WebUIOmniboxAimPopup,BackForwardCache"


def add_chrome_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--driver", metavar="PATH", help="which chromedriver to run")
    add("--browser", metavar="PATH", help="which Chrome or Chromium to run")
    add("--chrome-arg", action="append", default=[], metavar="ARG", help="as --chrome-arg=--flag")
    add("--headed", action="store_true", help="show the window")
    add("--remote", metavar="URL", help="drive a Selenium Grid or another remote WebDriver")


class Fetcher:
    """Loads each page in an idle Chrome, or else in a new one."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        host = host_of(options.start_url)
        # Where Chrome may navigate. The leading dot keeps it out of subdomains.
        self.allowed = [f".{host}"]
        if not urlsplit(options.start_url).port:
            self.allowed = [f"{scheme}://.{host}:{port}" for scheme, port in DEFAULT_PORTS.items()]
        self.driver_path: str | None = options.driver or shutil.which("chromedriver")
        self.may_download = not (options.driver or options.remote)
        self.download_lock = threading.Lock()
        self.helpers = ThreadPoolExecutor(options.workers)
        self.alive: set[Chrome] = set()
        self.idle: list[Chrome] = []
        self.has_worked = self.closed = False

    def fetch(self, page: Page) -> None:
        try:
            chrome = self.idle.pop()
        except IndexError:  # in another thread, where Ctrl-C cannot cut a start in half
            chrome = self.helpers.submit(self.launch).result()
        keep = self.options.reuse
        try:
            load(chrome.driver, page)
        except Exception as error:  # the browser is stuck or dead, so it is not used again
            page.end("error", explain(error))
            keep = False
        if keep:
            self.idle.append(chrome)
        else:
            chrome.close()
            self.alive.discard(chrome)

    def launch(self, tries: int = 2) -> Chrome:
        chrome, path = Chrome(), self.driver_path
        self.alive.add(chrome)
        try:
            if not self.closed:
                chrome.start(path, self.options, chrome_options(self.options, self.allowed))
            self.has_worked = True
            return chrome
        except Exception as error:
            chrome.close()
            cause = explain(error)
        if self.has_worked and tries > 1:  # this one was killed, or crashed
            return self.launch(tries - 1)
        with self.download_lock:
            # With no chromedriver that runs, or one for another Chrome, download one. Once.
            if self.may_download and (not chrome.address or "only supports" in cause):
                self.may_download = False
                self.driver_path = download_driver()
        if self.driver_path != path:
            return self.launch()
        advice = "Check --browser and --driver. In a container, try --chrome-arg=--no-sandbox."
        where = "Check --remote. " if self.options.remote else ""
        sys.exit(f"Failed to start Chrome: {cause}. {where}{advice}")

    def close(self) -> None:
        self.closed = True
        closers = ThreadPoolExecutor(self.options.workers)
        with suppress(Exception):  # a remote endpoint may never answer
            list(closers.map(Chrome.close, list(self.alive), timeout=10))


class Chrome:
    """One browser, and all that must be undone when it closes."""

    driver: Remote

    def __init__(self) -> None:
        self.address = ""  # of its chromedriver
        self.undo = ExitStack()
        self.lock = threading.Lock()  # close() waits until a step's undoing is on the stack
        self.closed = False

    def start(self, path: str | None, options: argparse.Namespace, settings: ChromeOptions) -> None:
        with self.lock:
            if self.closed:
                return
            self.address = options.remote or self.start_chromedriver(path)
            config = client_config(self.address)
            connect = partial(Remote, config.remote_server_addr, client_config=config)
            if options.remote:  # it can be closed only once it has started
                self.driver = connect(options=settings)
                self.undo.callback(self.driver.quit)
                self.undo.callback(setattr, config, "timeout", 2)  # a busy browser quits later
        if not options.remote:  # it can be killed at any moment
            self.driver = connect(options=settings)
        prelude = {"source": f"({PRELUDE})({json.dumps(HTML_TYPES)})"}
        self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", prelude)
        config.timeout = options.timeout + 5  # for when Chrome misses its own deadline

    def start_chromedriver(self, path: str | None) -> str:
        # Chrome keeps a socket in this folder, and a socket's path must be short.
        short = os.name == "nt" or len(tempfile.gettempdir()) < 45
        folder = tempfile.mkdtemp(prefix="crawl", dir=None if short else "/tmp")
        self.undo.callback(remove_folder, folder)
        service = ChromeService(
            path,
            env=os.environ | dict.fromkeys(["TMPDIR", "TMP", "TEMP"], folder),
            popen_kw={"start_new_session": True},
        )
        service.start()
        self.undo.callback(kill_group, service)
        return service.service_url

    def close(self) -> None:
        with self.lock, suppress(Exception):
            self.closed = True
            self.undo.close()


def explain(error: Exception) -> str:
    """Describe an error without Selenium's boilerplate."""
    boilerplate = r"Message: |\W*(Session info|Stacktrace|For documentation).*"
    return re.sub(boilerplate, "", describe(error))


def kill_group(service: ChromeService) -> None:
    """End chromedriver and its Chrome at once. quit() can take 14 s when Chrome is busy."""
    if sys.platform == "win32":
        subprocess.run(f"taskkill /F /T /PID {service.process.pid}", capture_output=True)
    else:
        os.killpg(service.process.pid, signal.SIGKILL)
    service.process.wait()


def remove_folder(folder: str) -> None:
    for _ in range(20):  # a dying Chrome may still be writing to it
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(0.05)


def client_config(address: str) -> ClientConfig:
    if not re.fullmatch(r"https?://([^/?#]*@)?[^/?#@]+(/[^@]*)?", address):  # so don't repeat it
        raise ValueError("--remote is no http URL, or its password has an unescaped / ? or #")
    url = urlsplit(address)
    return ClientConfig(
        url._replace(netloc=url.netloc.rpartition("@")[2]).geturl().rstrip("/"),
        username=unquote(url.username or ""),
        password=unquote(url.password or ""),
        proxy=Proxy({"proxyType": {"string": "DIRECT"}}),
        timeout=60,
        init_args_for_pool_manager={"init_args_for_pool_manager": {"retries": False}},
    )


def chrome_options(options: argparse.Namespace, allowed: list[str]) -> ChromeOptions:
    settings = ChromeOptions()
    settings.binary_location = options.browser or ""
    settings.page_load_strategy = "eager"  # a hung image must not hold up its page
    settings.timeouts = dict.fromkeys(["pageLoad", "script"], int(options.timeout * 1000))
    settings.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    settings.arguments.extend([
        "--disable-dev-shm-usage", "--disable-gpu", "--disable-background-networking",
        "--disable-component-update", f"--disable-features={UNWANTED_FEATURES}",
        f"--user-agent={options.user_agent}", *options.chrome_arg,
    ])  # fmt: skip
    if not options.headed:
        settings.add_argument("--headless=new")
    # Chrome will not run as root with its sandbox. Anyone else needs it: pages are untrusted.
    here = urlsplit(options.remote or "//localhost").hostname in ("localhost", "127.0.0.1", "::1")
    if here and sys.platform != "win32" and os.geteuid() == 0:
        settings.add_argument("--no-sandbox")
    preferences = {
        "policy.url_blocklist": ["http://*", "https://*"],  # navigations only: scripts still load
        "policy.url_allowlist": allowed,
        "net.network_prediction_options": 2,  # no connections ahead of time
        "download_restrictions": 3,  # no files
    }
    settings.add_experimental_option("prefs", preferences)
    settings.add_experimental_option("excludeSwitches", ["disable-popup-blocking"])
    return settings


def download_driver() -> str:
    from webdriver_manager.chrome import ChromeDriverManager  # slow to import, seldom needed

    kind = "google-chrome"
    if not shutil.which(kind) and any(map(shutil.which, ["chromium", "chromium-browser"])):
        kind = "chromium"
    try:
        manager = ChromeDriverManager(chrome_type=kind)
        manager.http_client.get = partial(manager.http_client.get, timeout=10)
        return str(manager.install())
    except Exception as error:
        cause = f"no working chromedriver on PATH, and its download failed ({describe(error)})"
        sys.exit(f"Failed to start Chrome: {cause}. Install one, or name it with --driver.")


# ---- Loading a page ----

AWAITED = ("Document", "Script", "XHR", "Fetch")  # the kinds of request that may bring links
# Runs ahead of each page's own scripts.
PRELUDE = """types => {
    const {setTimeout, clearTimeout, stop} = window;  // the page may take these names for its own
    if (!types.some(type => document.contentType.includes(type))) stop();
    for (const dialog of ["alert", "confirm", "prompt", "print"]) window[dialog] = () => null;
    let timers = 0;  // the short ones yet to fire, each counted down by a twin that fires after it
    for (const name of ["setTimeout", "setInterval"]) {
        const original = window[name];
        window[name] = (action, delay, ...rest) => {
            const id = original(action, delay, ...rest);
            if (!(delay > 1000)) { timers++; setTimeout(() => timers--, delay); }
            return id;
        };
    }
    window.__crawler = {
        busy: () => timers > 0 || document.readyState != "complete"
            || parseInt(document.querySelector("meta[http-equiv=refresh i]")?.content) <= 1,
        // A page that ran on could navigate, or hold connections, during the next one's turn.
        freeze: () => { stop(); for (let id = setTimeout(stop); id > 0; id--) clearTimeout(id); },
    };
}"""
READ = """const html = document.documentElement?.outerHTML ?? "";
    return [html.toWellFormed(), document.URL, document.characterSet];"""
FREEZE = "window.__crawler?.freeze();"


def load(driver: Remote, page: Page) -> None:
    """Navigate to the page, judge what came back, and read it if it is HTML."""
    Traffic(driver).update()  # discard what the last page left in the log
    traffic = Traffic(driver)
    try:
        driver.get(page.url)
    except WebDriverException as error:
        if "net::ERR_" not in str(error):  # those are in the traffic too
            raise
    deadline = time.monotonic() + MAX_SETTLE_SECONDS
    traffic.update()
    while time.monotonic() < deadline:
        busy = driver.execute_script("return window.__crawler?.busy()")
        if not (traffic.update() or traffic.awaited or busy):
            break
        time.sleep(0.02)
    if not traffic.judge(page):
        driver.execute_script(FREEZE)
        return
    page.driver, page.html = driver, driver.execute_script(READ)[0]
    run_scrape(page)
    html, url, encoding = driver.execute_script(FREEZE + READ)  # again: scrape() may have clicked
    page.links = find_links(html, resolve(url) or page.url, web_codec(encoding) or "utf-8")


class Traffic:
    """One navigation as Chrome's log tells it: WebDriver knows of no status or redirect."""

    def __init__(self, driver: Remote) -> None:
        self.driver = driver
        self.facts: dict[str, dict[str, Any]] = defaultdict(dict)  # each request's events, merged
        self.hops: list[tuple[str, str, int]] = []  # the window's requests: id, URL, status before
        self.awaited: set[str] = set()  # the ids of unfinished requests

    def update(self) -> bool:
        """Read the log. Return whether an awaited request began since the last time."""
        news = False
        for entry in self.driver.execute("getLog", {"type": "performance"})["value"]:
            logged = json.loads(entry["message"])
            method, event = logged["message"]["method"], logged["message"]["params"]
            frame, kind = event.get("frame", {}), event.get("type")
            key = event.get("requestId") or frame.get("loaderId")
            self.facts[key] |= event
            if method == "Network.requestWillBeSent" and kind in AWAITED:
                news = True
                self.awaited.add(key)
                if kind == "Document" and event["frameId"] == logged["webview"]:
                    status = event.get("redirectResponse", {}).get("status", 200)  # 200: a script
                    self.hops.append((key, event["request"]["url"], status))
            elif method in ("Network.loadingFinished", "Network.loadingFailed"):
                self.awaited.discard(key)
            elif frame.get("id") == logged["webview"] and self.was_blocked(key):
                status = self.facts[key].get("statusCode", 200)
                self.hops.append((key, frame["unreachableUrl"], status))
        return news

    def was_blocked(self, key: str) -> bool:
        """Return whether a request was stopped on its way to another host."""
        return self.facts[key].get("errorText") == "net::ERR_BLOCKED_BY_ADMINISTRATOR"

    def was_shown(self, key: str) -> bool:
        """Return whether a request replaced the window's page. A 204 or a download does not."""
        return "frame" in self.facts[key]

    def judge(self, page: Page) -> bool:
        """Take the page along its redirects. Return whether it ends on HTML to read."""
        key = self.hops[0][0]
        for hop, url, status in self.hops[1:]:
            # The server's redirects keep their id. A page's own count if it was no error page.
            was_good = self.facts[key].get("response", {}).get("status", 0) < 300
            if not page.outcome and (hop == key or (was_good and self.was_shown(hop))):
                key, page.status = hop, status
                page.redirect(url)
        response, failure = self.facts[key].get("response"), self.facts[key].get("errorText")
        if response and not page.outcome:
            headers = {name.lower(): value for name, value in response["headers"].items()}
            page.accept(response["status"], {"content-type": response["mimeType"]} | headers)
        if page.outcome:
            return False
        if failure == "net::ERR_INVALID_REDIRECT":
            page.end("skip", "redirects to an unusable Location")
        elif not self.was_shown(key):
            page.end("skip", "not HTML: a download")
        elif not response or failure not in (None, "net::ERR_ABORTED"):
            page.end("error", failure or "no response")
        return not page.outcome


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
