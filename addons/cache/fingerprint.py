"""Boils a page down to what a reader would notice a change in."""

import hashlib
import re

from addons import Page
from addons._lib.actions import TOKEN_NAME
from addons._lib.shown_text import select, shown_text

PARAMETER = re.compile(r"(?<=[?&;])([^=&;?]+)=[^&;?]*")
SESSION_NAME = re.compile(r"(?i).*sess(ion)?_?id")


def fingerprint(page: Page) -> str:
    """Return a hash of what a reader sees of an HTML page: its text and where its links lead."""
    texts = [title.text.strip() for title in select(page.tree, "head title")]
    texts += map(shown_text, select(page.tree, "body"))
    hrefs = {link.attr("href").partition("#")[0] for link in select(page.tree, "a[href]")}
    links = {PARAMETER.sub(without_token, page.resolve(href) or href) for href in hrefs}
    return digest("\n".join([*texts, *sorted(links)]).encode(errors="replace"))


def without_token(parameter: re.Match[str]) -> str:
    name = parameter[1]
    return name if TOKEN_NAME.fullmatch(name) or SESSION_NAME.fullmatch(name) else parameter[0]


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
