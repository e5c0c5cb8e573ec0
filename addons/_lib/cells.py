"""Keeps text from a site as text, in a spreadsheet and in the terminal of one who prints a CSV."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from crawlparts.console import CONTROLS, spelled_out

MAX_CELL = 32_000  # Excel breaks the row at 32,767 characters
UNPRINTABLE = re.compile(rf"(?![\t\n]|\r\n){CONTROLS.pattern}")
FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
ANY_FORMULA = re.compile(r"\| *[=+@-]")
# With no operator, bracket or name after its sign, an amount can call and compute nothing.
AMOUNT = re.compile(r"[+-](?:[\d\s.,'%$£¥₠-₿]*|[\d.]+[eE][+-]?\d+)(?:(?<=\d\s)°?[^\W\d_]{1,3})?")


def is_harmless(cells: Iterable[Any]) -> bool:
    """Return whether cells are short, plain text throughout. That is quicker than one by one."""
    try:
        text = "|".join(["", *cells])
    except TypeError:
        return False
    return len(text) <= MAX_CELL // 2 and text.isprintable() and not ANY_FORMULA.search(text)


def for_spreadsheets(text: str, whole_in: str = "") -> str:
    """A spreadsheet would run some texts as a formula. After an apostrophe they are text."""
    mark = "'" if FORMULA.match(text) and not AMOUNT.fullmatch(text[:MAX_CELL]) else ""
    return shortened(mark + UNPRINTABLE.sub(spelled_out, text), whole_in)


def shortened(text: str, whole_in: str) -> str:
    """Excel counts an emoji as two characters, as UTF-16 does."""
    if len(text) <= MAX_CELL // 2:
        return text
    start = text.encode("utf-16-le", "backslashreplace")
    if len(start) <= 2 * MAX_CELL:
        return text
    return start[: 2 * MAX_CELL].decode("utf-16-le", "ignore") + cut_mark(whole_in)


def cut_mark(whole_in: str) -> str:
    return f"… [cut here; the whole text is in {whole_in}]" if whole_in else "… [cut here]"


def plain_matches(data: dict[str, Any], selected: Collection[str]) -> dict[str, Any]:
    """Return data in which a selector's only match is a text, and no match is no value."""
    few = (name for name in selected if isinstance(data.get(name), list) and len(data[name]) < 2)
    return data | {name: next(iter(data[name]), None) for name in few}
