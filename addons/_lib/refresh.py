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
    """Return the refresh that Chrome obeys: the soonest, and of equals the last."""
    header = headers.get("refresh", "").encode("latin-1", "replace").decode(errors="replace")
    tags = select(tree, "meta[http-equiv=refresh i][content]")
    texts = [header, *(tag.attr("content") for tag in tags)]
    refreshes = [
        Refresh(float(one["seconds"] or 0), one["single"] or one["double"] or one["bare"] or "")
        for one in map(REFRESH.match, reversed(texts))
        if one
    ]
    return min(refreshes, key=lambda refresh: refresh.seconds, default=None)
