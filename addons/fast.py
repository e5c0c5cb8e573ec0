"""Swap in native parts for speed: selectolax, ada-url, and with asyncio also uvloop and aiohttp.

Run:
    python crawl.py https://example.com --with fast

Needs: pip install selectolax ada-url aiohttp uvloop  (on Windows, without uvloop)
"""

import gc
import inspect
import re
import sys
from functools import lru_cache
from typing import Any

import ada_url
from selectolax.lexbor import LexborHTMLParser

import crawl
from addons import Addon

plain_resolve = crawl.resolve
# The hrefs on which ada-url and the script agree to the letter: a path, with nothing to escape.
ORDINARY = re.compile(r"(?!//)[\w./][\w./?&=%#+,;~-]{0,200}", re.ASCII)


class Fast(Addon):
    def setup(self) -> None:
        if inspect.iscoroutinefunction(crawl.Fetcher.fetch):
            from addons._aiohttp import AiohttpFetcher

            self.run.replace("fetcher", AiohttpFetcher)
            if sys.platform != "win32":
                import uvloop

                vars(crawl)["new_event_loop"] = uvloop.new_event_loop

    def equip(self, fetcher: Any) -> None:
        crawl.read_hrefs, crawl.resolve = read_hrefs, resolve
        gc.freeze()  # the collector need not look through the imported modules again and again


def read_hrefs(tags: str) -> dict[str, list[str]]:
    """Read the tags that the script has picked: on hostile markup a whole tree takes minutes."""
    found: dict[str, list[str]] = {"a": [], "base": []}
    for node in LexborHTMLParser(tags).css("[href]"):
        found[str(node.tag)].append(node.attrs["href"] or "")
    return found


def resolve(href: str, base: str = "", encoding: str = "utf-8") -> str:
    if base and ORDINARY.fullmatch(href):
        path = base.partition("?")[0]
        return join(path[: path.rfind("/") + 1], href)
    return plain_resolve(href, base, encoding)


@lru_cache(maxsize=4096)  # the pages of a folder share most of their links
def join(folder: str, href: str) -> str:
    try:
        return ada_url.join_url(folder, href).partition("#")[0]
    except ValueError:  # a host that only the script accepts
        return plain_resolve(href, folder)
