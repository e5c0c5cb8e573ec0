"""What the package uses of crawl.py, which it never imports."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from .page import Page


class State(Protocol):
    """What the package uses of a CrawlState."""

    start_page: Page
    taken: int
    visited: set[str]
    external: set[str]
    rejected: dict[str, str]

    def is_internal(self, url: str) -> bool: ...

    def finish(self, why_stopped: str) -> int: ...


class Script:
    """The script's own names. Each is read when it is used, since programs assign to them."""

    __slots__ = ("__dict__", "module")  # the first is the script's globals, once it has run

    module: Any
    __file__: str

    USER_AGENT: str
    HTML_TYPES: list[str]
    IGNORED_EXTENSIONS: set[str]
    MAX_BODY_BYTES: int  # only without a browser
    MAX_SETTLE_SECONDS: float  # only with one
    MAX_URL_LENGTH: int
    MAX_REDIRECTS: int
    ADDONS: tuple[str, ...]
    HAS_BROWSER: bool

    scrape: Callable[[Page], None]
    add_flags: Callable[[ArgumentParser], None]
    CrawlState: Callable[[Namespace], State]
    Fetcher: Callable[[Namespace], Any]


script = Script()
