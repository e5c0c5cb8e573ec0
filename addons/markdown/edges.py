"""Decides on the two edges of a `main` landmark, for which it takes the whole site.

A headline above it may be the site's name. A last line within it may be the date that all have.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from addons.markdown.repeats import found_on, split_at_links, text_of, without_date

UPDATED = re.compile(r"\W*(\w+ ){0,4}?(updated?|modified|edited|changed|revised)\b", re.IGNORECASE)


def edges_of(document: dict[str, Any]) -> list[Any]:
    """Return the little that `Edges` needs to know of a page."""
    names = [name_in(headline) for headline in document["headlines"]]
    has_own = document["text"].startswith("# ") or "\n# " in document["text"]
    return [names, has_own, date_line(document["text"])]


class Edges:
    def __init__(self, pages: Iterable[list[Any]]) -> None:
        names, date_lines, total, headed = Counter[str](), Counter[str](), 0, 0
        for headlines, has_own, line in pages:
            names.update(set(headlines))
            date_lines[line] += 1
            total += 1
            headed += bool(headlines or has_own)
        self.site_names = {name for name, count in names.items() if count > max(1, headed / 2)}
        self.date_lines = found_on(date_lines, total / 2) - {""}

    def apply_to(self, document: dict[str, Any]) -> str:
        text = document["text"]
        if date_line(text) in self.date_lines:
            text = text.rpartition("\n\n")[0] or text
        headlines = document.get("headlines", [])  # an older state file has none
        kept = [headline for headline in headlines if name_in(headline) not in self.site_names]
        return "\n\n".join(filter(None, [*kept, text]))


def name_in(headline: str) -> str:
    return text_of(split_at_links(headline.partition("\n")[0]))


def date_line(markdown: str) -> str:
    """Return the last paragraph without its date, if it says when the page was updated."""
    last = markdown.rpartition("\n\n")[2]
    if "\n" in last or not UPDATED.match(last):
        return ""
    text = text_of(split_at_links(last))
    return undated if (undated := without_date(text)) != text else ""
