"""All that it takes for scripts and add-ons written for version 1.0 to work with this host.

This is the one file that probes and patches a script. A 1.0 script is given the names that later
ones have, so that no other file needs to know the difference.
"""

import argparse
import importlib
import inspect
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import crawl
from addons import Facts, Page, UsageError
from addons._core.hooks import overrides

script: Any = crawl  # of either version, so its names cannot be checked
UPGRADE = "copy your changes into a new crawl.py, as the manual's page on upgrading shows"
ITS_ADDONS = {
    "access", "budget", "climb", "cluster", "depth_first", "export", "fast", "links", "metadata",
    "params", "progress", "report", "resume", "retry", "robots", "scope", "sitemap", "throttle",
    "traps",
}  # fmt: skip
NEWER_HOOKS = ["respond", "downloaded", "more_links", "after_answer", "after_last_page"]
# A 1.0 script tells of a fault only in its note. The first that fits counts.
FAULTS = {
    "scrape": r"scrape failed",
    "redirects": r"more than \d+ redirects",
    "unreachable": r"ConnectTimeout|net::ERR_(CONNECTION_TIMED|INTERNET_|ADDRESS_UN|NETWORK_CH)",
    "connect": r"ConnectError(?!.*SSL)|net::ERR_(CONNECTION_(REFUSED|FAILED)|NAME_|PROXY_CONN)",
    "timeout": r"\w*Timeout|net::ERR_TIMED_OUT",
    "dropped": r"(Read|Write|RemoteProtocol|Proxy)Error|ConnectError.*EOF"
    r"|net::ERR_(CONNECTION_|EMPTY_RESPONSE|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED|HTTP2_)",
    "tls": r"ConnectError|net::ERR_(CERT|SSL_)",
}

# ---- Add-ons written for 1.0 ----


def facts_in(options: argparse.Namespace) -> Facts:
    """An add-on could declare these two facts by giving a flag of its own their names."""
    flags = vars(options)
    return Facts(state_file=flags.get("state_file"), is_offline=flags.get("offline") is True)


@contextmanager
def allowances(reader: Any) -> Iterator[list[Any]]:
    """Wrap the setting up of a run. Put its fetcher into the list that this yields.

    In 1.0 add-ons changed a script by assigning to its functions, and they still may.
    """
    before, fetchers = vars(script).copy(), list[Any]()
    yield fetchers
    seams = [(reader, "scrape", "scrape"), (reader, "is_crawlable", "is_crawlable")]
    for owner, seam, name in [*seams, (fetchers[0], "loader", "load")]:
        if name in before and getattr(owner, seam, None) is before[name]:
            setattr(owner, seam, getattr(script, name))
    if isinstance(reader, OldReader):
        reader.apply(fetchers[0])
    elif len(inspect.signature(find_links := script.find_links).parameters) == 3:
        script.find_links = lambda html, url, encoding, reader=None: find_links(html, url, encoding)


# ---- Scripts of version 1.0 ----


def restricted(host: Any, parser: argparse.ArgumentParser) -> Any:
    """Return the host, unless it has an add-on that such a script cannot serve."""
    for name, addon in host.hooks.addons.items():
        is_ours = type(addon).__module__ == f"addons.{name}"
        hooks = [hook for hook in NEWER_HOOKS if overrides(addon, hook)]
        # scope's more_links() only does for a newer script what its scrape() does for this one.
        if (is_ours and name not in ITS_ADDONS) or (hooks and not (is_ours and name == "scope")):
            parser.error(f"add-on {name} needs a script of version 1.1: {UPGRADE}")
    build = host.build

    def build_or_exit(options: argparse.Namespace) -> Any:
        try:
            return build(options)
        except ValueError as error:  # something is wrong with the environment
            crawl.warn(str(error))
            sys.exit(2)

    host.build = build_or_exit
    return host


def upgrade_script() -> None:
    """Give the script the names of version 1.1, unless it has them."""
    if hasattr(script, "TEMPLATE_NAME"):
        return
    script.IS_ASYNC = inspect.iscoroutinefunction(script.Fetcher.fetch)
    script.HAS_BROWSER = not hasattr(script, "Session")
    if script.HAS_BROWSER:
        script.TEMPLATE_NAME = "selenium-threaded" if hasattr(script, "wait") else "selenium"
        after_init(script.Fetcher, lambda: {"on_start": [], "loader": script.load})
    else:
        script.TEMPLATE_NAME = "asyncio" if script.IS_ASYNC else "threadpool"
        upgrade_session(script.Session)
    script.drop_stalled_output = lambda: None
    after_init(script.CrawlState, lambda: {"reader": OldReader(), "meta": {}})
    script.CrawlState.lines, script.CrawlState.quiet = None, False
    upgrade_page(script.Page)


def after_init(kind: Any, attributes: Callable[[], dict[str, Any]]) -> None:
    """Give each new instance of a class these further attributes."""
    plain_init = kind.__init__

    def init(self: Any, *arguments: Any, **keywords: Any) -> None:
        plain_init(self, *arguments, **keywords)
        vars(self).update(attributes())

    kind.__init__ = init


def upgrade_session(session: Any) -> None:
    after_init(session, lambda: {"on_request": [], "cookie_lock": threading.Lock()})
    plain_request = session.request

    def request(self: Any, url: str) -> Any:
        made = plain_request(self, url)
        for adjust in self.on_request:
            adjust(url, made)
        return made

    session.request = request


def upgrade_page(page: Any) -> None:
    def end(self: Page, outcome: str, note: str = "", fault: str = "") -> None:
        plain_end(self, outcome, note)
        guesses = (fault for fault, start in FAULTS.items() if re.match(start, note))
        self.fault = fault or next(guesses, "")

    def reset(self: Page, hops: int = 0) -> None:
        url = self.hops[hops][0] if hops < len(self.hops) else self.url
        new = Page(url, self.depth, self.referrer, self.hops[:hops])
        self.__dict__ = vars(new) | {"extras": self.extras}

    def resolve(self: Page, href: str) -> str:
        tag = self.tree.select_one("base[href]")
        return crawl.resolve(href, (tag and crawl.resolve(tag.attr("href"), self.url)) or self.url)

    plain_end, page.end = page.end, end
    additions = {
        "reset": reset,
        "resolve": resolve,
        "tree": cached_property(lambda self: importlib.import_module("turbohtml").parse(self.html)),
        "extras": cached_property(lambda self: {}),
        "request_headers": cached_property(lambda self: {}),
        "reader": OldReader(),  # one that no add-on changes
        "body": b"",
        "fault": "",
    }
    for name, value in additions.items():
        if not hasattr(page, name):
            setattr(page, name, value)
            if isinstance(value, cached_property):
                value.__set_name__(page, name)


class OldReader:
    """Collects the add-ons' changes, and then makes them in the script's own module."""

    def __init__(self) -> None:
        self.make_tree = None  # its page.tree does not ask
        self.inspectors: list[Any] = []
        self.link_finders: list[Any] = []
        self.scrapers: list[Callable[[Page], None]] = []
        self.html_types, self.scrape = script.HTML_TYPES, script.scrape
        self.is_crawlable, self.resolve = script.is_crawlable, script.resolve
        link_tags, read_hrefs = script.link_tags, script.read_hrefs
        self.find_hrefs = self.own_hrefs = lambda html: read_hrefs(link_tags(html))

    def apply(self, fetcher: Any) -> None:
        def scrape(page: Page) -> None:
            for scraper in [*self.scrapers, self.scrape]:
                scraper(page)

        if self.inspectors:  # of the add-ons that it may load, only `access` has one
            raise UsageError(f"--logged-in needs a script of version 1.1: {UPGRADE}")
        script.scrape, script.is_crawlable = scrape, self.is_crawlable
        script.HTML_TYPES = self.html_types
        if self.find_hrefs is not self.own_hrefs:
            script.link_tags, script.read_hrefs = str, self.find_hrefs
        if script.HAS_BROWSER and hasattr(fetcher, "loader"):
            started: set[str] = set()

            def load(driver: Any, page: Page) -> None:
                if driver.session_id not in started:
                    started.add(driver.session_id)
                    for prepare in fetcher.on_start:
                        prepare(driver)
                fetcher.loader(driver, page)

            script.load = load
