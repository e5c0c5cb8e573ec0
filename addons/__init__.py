"""Add-ons for the four templates: one file for each job, loaded with `--with NAME`.

To write one, subclass Addon in a file of your own and override the hooks that you need.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from crawl import Page  # `crawl` is whichever script is running

if TYPE_CHECKING:
    from addons._run import Run

__all__ = ["Addon", "Page", "Postpone", "UsageError"]


class UsageError(Exception):
    """Raise this in setup() to refuse the command line, with exit code 2."""


class Postpone(Exception):
    """Raise this in prepare() or hold() to leave a URL pending. The message says why."""


class Addon:
    """Hooks run one at a time. One that raises stops the run."""

    args: Namespace  # the parsed command line
    run: Run  # the state of the crawl

    # ---- Before the crawl ----

    def options(self, parser: ArgumentParser) -> None:
        """Add flags."""

    def setup(self) -> None:
        """Check the flags and get ready. Another add-on may yet refuse to run."""

    def restore(self) -> None:
        """Bring back the state of an earlier run."""

    def start(self) -> Iterable[str] | None:
        """Return more URLs to start from. They get depth 1."""
        return None

    # ---- Which URLs are crawled ----

    def rewrite(self, url: str) -> str:
        """Return the URL to queue in place of this one. Redirects are never rewritten."""
        return url

    def owns(self, url: str) -> bool:
        """Return whether a URL on another host belongs to the crawl all the same."""
        return False

    def reject(self, url: str, depth: int) -> str | None:
        """Return a short reason not to request a URL. It may be asked more than once."""
        return None

    def queued(self, url: str) -> None:
        """Note that a URL passed every rule."""

    # ---- Around each request ----

    def prepare(self, url: str) -> Callable[[], object] | None:
        """Return slow work that reject() needs done first. It runs beside the other hooks."""
        return None

    def enough(self) -> str | None:
        """Return a reason to make no more requests."""
        return None

    def delay(self, page: Page) -> float:
        """Return the least gap, in seconds, between the host's last answer and this request."""
        return 0

    def hold(self, page: Page) -> float:
        """Return how many seconds from now this request must wait."""
        return 0

    def answered(self, page: Page) -> None:
        """Note how a request ended."""

    def retry(self, page: Page) -> float | None:
        """Return in how many seconds to repeat the request, or None to accept the result."""
        return None

    # ---- Where pages are fetched. In a cluster that is a worker, which has no self.run. ----

    def equip(self, fetcher: Any) -> None:
        """Adjust the script's Fetcher, or the script itself, before the first page."""

    def configure(self, session: Any) -> None:
        """Adjust an httpx session: its `settings`, `headers`, `cookies` or `request(url)`."""

    def scrape(self, page: Page) -> None:
        """Fill page.data, ahead of the script's own scrape()."""

    # ---- Results ----

    def record(self, page: Page) -> None:
        """Note a page whose line has just been printed."""

    def finish(self) -> None:
        """End the run, also after Ctrl-C or a failure."""
