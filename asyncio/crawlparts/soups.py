"""Builds BeautifulSoup trees, and tells the user once if that takes most of a run."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from threading import Lock
from typing import TYPE_CHECKING

from .console import warn

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

# bs4 takes a third of our start-up, so it is imported where it is used. It must be there, though.
if not find_spec("bs4"):
    raise ModuleNotFoundError("No module named 'bs4': pip install -r requirements.txt", name="bs4")

NOTABLE_SECONDS = 10
CLOCK_LOCK = Lock()


def make_soup(html: str) -> BeautifulSoup:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        return BeautifulSoup(html, "html.parser")
    except (ParserRejectedMarkup, ValueError):  # html.parser gives up on `<![foo]>` and `&#999...`
        return BeautifulSoup(re.sub(r"<!(?=\[)|&#(?=[0-9]{99})", r"\g<0> ", html), "html.parser")


class SoupClock:
    """Adds up the time in which a run was building at least one soup."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.started = self.counted_until = clock()
        self.spent = 0.0
        self.has_warned = False

    @contextmanager
    def timing(self) -> Iterator[None]:
        began = self.clock()
        yield
        with CLOCK_LOCK:
            now = self.clock()
            self.spent += now - max(began, self.counted_until)  # threads' soups overlap
            self.counted_until, whole = now, now - self.started
            if not self.has_warned and self.spent > max(NOTABLE_SECONDS, whole / 2):
                self.has_warned = True
                cost = f"page.soup has taken {self.spent:.0f} s of this run's {whole:.0f} s."
                warn(f"{cost} page.tree is many times quicker: see the manual's tour.")
