"""Reads a page's hrefs natively: from its tree if one is wanted anyway, or else in one pass."""

import threading
from collections.abc import Callable
from typing import Any

import frostwork

Hrefs = dict[str, list[str]]
RAW_TEXT = [
    "script",
    "style",
    "title",
    "textarea",
    "iframe",
    "noembed",
    "noframes",
    "xmp",
    "plaintext",
]
ONE_PASS = (
    frostwork.Page()  # which compiles its queries once
    .field_all("a", "a::attr(href)")
    .field_all("base", "base::attr(href)")
    # Unlike a browser, frostwork finds links in templates, believes `<script/>` and drops NULs.
    .field_all("in templates", "template :is(a, base)::attr(href)")
    .field_all("raw text", f":is({', '.join(RAW_TEXT)})")
)
MAX_TAGS = 30_000  # on tags that never close, frostwork's time grows with the square of their count
# The elements around which a tree may have other links than the script reads.
TREACHEROUS = ["template", "frameset", "select", "base", "svg", "math", "title", "style"]


class NativeHrefs(threading.local):
    """Stands in for a reader's find_hrefs and make_tree. Each thread has its own state."""

    def __init__(self, scripts_way: Callable[[str], Hrefs], parse: Any = None) -> None:
        self.scripts_way, self.parse = scripts_way, parse
        self.is_tree_wanted = False  # if it was for the last page, it will be for the next
        self.html: str | None = None  # the last page's
        self.hrefs: Hrefs = {}
        self.tree: Any = None

    def find(self, html: str) -> Hrefs:
        if html is not self.html:
            self.tree = self.parse(html) if self.is_tree_wanted else None
            self.hrefs = in_tree(self.tree) or in_one_pass(html) or self.scripts_way(html)
            self.html, self.is_tree_wanted = html, False
        return self.hrefs

    def make_tree(self, html: str) -> Any:
        """The tree goes to one taker alone, since scrape() may change it."""
        tree, self.tree, self.is_tree_wanted = self.tree, None, True
        return tree if tree is not None and html is self.html else self.parse(html)


def in_one_pass(html: str) -> Hrefs | None:
    if len(html) > 3 * MAX_TAGS and html.count("<") > MAX_TAGS:
        return None
    found = ONE_PASS.extract(html).to_dict()
    is_empty_tag = any(element.endswith("/>") for element in found["raw text"])
    if found["in templates"] or is_empty_tag or "\0" in html:
        return None
    return {"a": distinct(found["a"]), "base": found["base"]}


def in_tree(tree: Any) -> Hrefs | None:
    if tree is None or any(map(misleads, tree.iter_elements(TREACHEROUS))):
        return None
    return {"a": distinct(tree.xpath("//a/@href")), "base": []}


def misleads(element: Any) -> bool:
    if element.tag in ("title", "style"):  # the script takes `<title/>` for an empty one
        return "<" in element.text
    if element.tag in ("svg", "math"):  # within these, only a CDATA section is mere text
        return any(element.iter_elements([*RAW_TEXT, "a"])) or "<" in element.text
    return True


def distinct(hrefs: list[str]) -> list[str]:
    """Most links of a long page differ only in their fragments."""
    return list(dict.fromkeys([href[: href.find("#") + 1 or None] for href in hrefs]))
