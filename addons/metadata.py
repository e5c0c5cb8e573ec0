"""Put each page's title, headings, description and more in page.data, and what CSS selectors match.

Run:
    python crawl.py https://example.com --with metadata --select price=.price --select pdf=a@href

Needs: pip install selectolax
"""

import hashlib
import re
from argparse import ArgumentParser, ArgumentTypeError

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

import crawl
from addons import Addon, Page


class Metadata(Addon):
    def options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--select",
            action="append",
            default=[],
            type=selection,
            metavar="NAME=CSS",
            help="the texts that a selector matches; NAME=CSS@attr for an attribute",
        )

    def scrape(self, page: Page) -> None:
        tree = LexborHTMLParser(page.html)
        base = crawl.resolve(first(select(tree, "base", "href")) or "", page.url) or page.url

        def urls(css: str, attribute: str) -> list[str]:
            found = (crawl.resolve(href, base) for href in select(tree, css, attribute) if href)
            return [url for url in dict.fromkeys(found) if url]

        page.data |= {
            "title": first(select(tree, "title:not(svg title)")),
            "headings": select(tree, "h1, h2, h3, h4, h5, h6"),
            "description": first(select(tree, "meta[name=description i]", "content")),
            "canonical": first(urls("link[rel~=canonical i]", "href")),
            "images": urls("img", "src"),
            "content_hash": hashlib.sha256(page.html.encode(errors="replace")).hexdigest(),
        }
        for name, css, attribute in self.args.select:
            page.data[name] = select(tree, css, attribute)


def select(tree: LexborHTMLParser, css: str, attribute: str = "") -> list[str]:
    nodes = {node.mem_id: node for node in tree.css(css)}.values()  # `a, a.x` finds some twice
    if not attribute:
        return [text_of(node) for node in nodes]
    return [(n.attributes[attribute] or "").strip() for n in nodes if attribute in n.attributes]


def text_of(node: LexborNode) -> str:
    return " ".join(node.text().split())


def first(values: list[str]) -> str | None:
    return values[0] if values else None


def selection(text: str) -> tuple[str, str, str]:
    found = re.fullmatch(r"([^=\[]+)=(.+?)(?:@([\w:-]+))?", text.strip())
    if not found:
        raise ArgumentTypeError(f"{text} is not NAME=CSS or NAME=CSS@attr")
    try:
        LexborHTMLParser("<p>").css(found[2])
    except SelectolaxError:
        raise ArgumentTypeError(f"{found[2]} is no CSS selector") from None
    return found[1].strip(), found[2], (found[3] or "").lower()
