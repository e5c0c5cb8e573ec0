"""Finds a page's links, with parts that add-ons may replace for one run."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .console import warn
from .markup import find_hrefs
from .script import script
from .soups import SoupClock
from .urls import SPACE, is_crawlable, resolve

if TYPE_CHECKING:
    from .page import Page

Scraper = Callable[["Page"], None]


class Reader:
    """The parts that read one run's pages. Add-ons change these, and never the script."""

    def __init__(self) -> None:
        self.inspectors: list[Callable[[Page], None]] = []  # they see an answer before it is read
        self.html_types: list[str] = script.HTML_TYPES
        self.find_hrefs: Callable[[str], dict[str, list[str]]] = find_hrefs
        self.make_tree: Callable[[str], Any] = make_tree
        self.resolve: Callable[..., str] = resolve
        self.is_crawlable: Callable[[str], bool] = is_crawlable
        self.link_finders: list[Callable[[Page], list[str]]] = []  # for more than <a href>
        self.scrapers: list[Scraper] = []  # they get each HTML page ahead of `scrape`
        self.scrape: Scraper = script.scrape
        self.soup_clock = SoupClock()
        self.warnings: dict[str, object] = {}

    def warn_once(self, text: str) -> None:
        if self.warnings.setdefault(text, first := object()) is first:  # even among threads
            warn(f"Warning: {text}")

    def links(self, page: Page) -> list[str]:
        links = find_links(page.html, page.location or page.url, page.encoding, self)
        for find_more in self.link_finders:
            links = list(dict.fromkeys(links + find_more(page)))
        return links


def make_tree(html: str) -> Any:
    try:
        return import_module("turbohtml").parse(html)
    except ModuleNotFoundError:
        sys.exit("page.tree needs: pip install turbohtml")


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
    if len(base) > script.MAX_URL_LENGTH:  # every link would repeat it
        raise ValueError(f"<base> is longer than the limit of {script.MAX_URL_LENGTH} characters")
    return base
