"""Gives a one-file script, of version 1.1 or 1.0, what the scripts with a package have."""

from typing import Any

import crawl


def upgrade() -> None:
    if "__getattr__" in vars(crawl):  # the line by which a script is tied to its package
        return
    state: Any = crawl.CrawlState
    state.from_python = property(lambda self: self.lines is not None)
