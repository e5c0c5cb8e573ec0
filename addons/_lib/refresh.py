"""Reads a refresh, such as `0; URL=en/`, from the Refresh header or from its <meta> twin."""

import re
from typing import Any, NamedTuple

from addons._lib.shown_text import select

REFRESH = re.compile(
    r"""\s* (?=[\d.]) (?P<seconds>\d*) [\d.]* (?=[\s;,]|$) \s* [;,]? \s* (?:url\s*=\s*)?
    (?: '(?P<single>[^']*) | "(?P<double>[^"]*) | (?P<bare>.*) )""",
    re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)


class Refresh(NamedTuple):
    seconds: float
    href: str  # "" for the page itself


def refresh_of(headers: dict[str, str], tree: Any) -> Refresh | None:
    """Return the first refresh that can be read, which is the one that a browser obeys."""
    header = headers.get("refresh", "").encode("latin-1", "replace").decode(errors="replace")
    tags = select(tree, "meta[http-equiv=refresh i][content]")
    for text in [header, *(tag.attr("content") for tag in tags)]:
        if found := REFRESH.match(text):
            href = found["single"] or found["double"] or found["bare"] or ""
            return Refresh(float(found["seconds"] or 0), href)
    return None
