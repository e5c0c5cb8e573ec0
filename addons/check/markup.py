"""What a page points to, and what can be pointed to in it."""

import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

import crawl
from addons import Page

Links = dict[str, list[str]]  # each URL with its fragments; "" stands for a link that has none

# The attributes that name a file, by element. Not `action` or `ping`, which take a POST.
FILES = {
    "video": ("src", "poster"), "object": ("data",), "area": ("href",), "meta": ("content",),
    **dict.fromkeys(["img", "source", "audio", "track", "input"], ("src",)),
    **dict.fromkeys(["script", "embed", "iframe", "frame"], ("src",)),
    **dict.fromkeys(["image", "use"], ("href", "xlink:href")),
}  # fmt: skip
# A URL may hold commas, but not end in one. The turbohtml for Python 3.10 misreads that.
SRCSET_URL = re.compile(r"([^\s,](?:\S*[^\s,])?)[^,]*", re.ASCII)
HINTS = {"preconnect", "dns-prefetch"}  # these name a host, and no file on it
NAMESPACES = ("http://www.w3.org/1998/", "http://www.w3.org/1999/", "http://www.w3.org/2000/")
UNSAFE_IN_FRAGMENT = re.compile(r'[^!-~]|["<>`]')


def read(page: Page) -> tuple[Links, list[str], list[str] | None]:
    """Return a page's links, those of them that the crawl doesn't look for, and its anchors."""
    if not page.is_html:
        return {}, [], None
    inert = set(page.tree.select("template *"))
    hrefs: dict[str, None] = {}
    embedded: dict[str, None] = {}
    for element, attribute, href in page.tree.links():
        if inert and element in inert:
            continue
        if attribute == "href" and element.tag in ("a", "area"):
            hrefs[href] = None
        if names_a_file(element, attribute, href):
            embedded[href] = None
    for element in page.tree.select(":is(img, source)[srcset], link[imagesrcset]"):
        if element not in inert:
            srcset = element.attr("srcset") or element.attr("imagesrcset") or ""
            embedded |= dict.fromkeys(SRCSET_URL.findall(srcset))
    files = list(by_url(page, [href for href in embedded if href.strip()[:1] not in ("", "#")]))
    return {url: [""] for url in files} | by_url(page, list(hrefs)), files, anchors_of(page)


def names_a_file(element: Any, attribute: str | None, href: str) -> bool:
    if attribute is None:  # it is in a <style>, where an @namespace only looks like a URL
        return not href.startswith(NAMESPACES)
    if element.tag == "link" and attribute == "href":
        return not HINTS.issuperset((element.attr("rel") or "").lower().split())
    return attribute == "style" or attribute in FILES.get(element.tag, ())


def by_url(page: Page, hrefs: list[str]) -> Links:
    fragments = defaultdict(list)  # most hrefs differ only there, so the rest is resolved once
    for href in hrefs:
        address, mark, fragment = href.strip(crawl.SPACE).partition("#")
        fragments[address + mark].append(fragment)
    links: Links = {}
    for address, found in fragments.items():
        if url := page.resolve(address):  # a script may have changed the page's own address
            links.setdefault(page.url if url == page.location else url, []).extend(found)
    return links


def anchors_of(page: Page) -> list[str] | None:
    """Return the ids and the names of <a>, or None for a page that only sends its reader on."""
    delay, target = page.tree.meta_refresh() or (0, "")
    if target and delay <= 1:
        return None
    ids = [element.attr("id") for element in page.tree.select("[id]:not(template *)")]
    return ids + [element.attr("name") for element in page.tree.select("a[name]:not(template *)")]


def normal_fragment(fragment: str) -> str:
    """Return a fragment as a browser's address bar has it."""
    return str(crawl.escape(crawl.BREAKS.sub("", fragment), UNSAFE_IN_FRAGMENT))


def is_met(fragment: str, anchors: set[str]) -> bool:
    """Return whether a fragment names one of the anchors, or needs none."""
    if fragment in anchors:
        return True
    name = normal_fragment(fragment).partition(":~:")[0]  # the rest is text to highlight
    is_route = name.startswith(("/", "!"))
    return is_route or unquote(name).lower() in ("", "top") or bool({name, unquote(name)} & anchors)
