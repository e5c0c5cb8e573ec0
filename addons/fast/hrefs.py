"""Reads a page's hrefs with frostwork: native code that makes one pass and builds no tree."""

from collections.abc import Callable

import frostwork

Hrefs = dict[str, list[str]]
QUERIES = [
    "a::attr(href)",
    "base::attr(href)",
    # Unlike a browser, frostwork finds links in templates, believes `<script/>` and drops NULs.
    "template :is(a, base)::attr(href)",
    ":is(script, style, title, textarea, iframe, noembed, noframes, xmp, plaintext)",
]


class NativeHrefs:
    def __init__(self, scripts_way: Callable[[str], Hrefs]) -> None:
        self.scripts_way = scripts_way

    def find(self, html: str) -> Hrefs:
        links, bases, in_templates, raw_text = frostwork.extract(html, QUERIES)
        if in_templates or "\0" in html or any(element.endswith("/>") for element in raw_text):
            return self.scripts_way(html)
        # Most links of a long page differ only in their fragments.
        distinct = dict.fromkeys([href[: href.find("#") + 1 or None] for href in links])
        return {"a": list(distinct), "base": bases}
