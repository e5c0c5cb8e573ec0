"""Gives a one-file script, of version 1.1 or 1.0, what the scripts with a package have."""

from operator import attrgetter
from typing import Any

import crawl


def upgrade() -> None:
    if "__getattr__" in vars(crawl):  # the line by which a script is tied to its package
        return
    script: Any = crawl
    script.CrawlState.from_python = property(lambda self: self.lines is not None)
    script.CrawlState.any_type = False
    if "Reader" in vars(script):
        script.Reader.make_tree = None  # its page.tree does not ask
    # It makes no POST, so a request's key is its URL.
    script.url_of, script.Page.mark, script.Page.method = str, "", "GET"
    for name, twin in {"key": "url", "first_key": "first_url", "remark": "note"}.items():
        setattr(script.Page, name, property(attrgetter(twin)))
