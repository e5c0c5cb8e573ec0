"""What a run knows, and how that is stored.

A change takes one way: it is made in memory, noted in `unsaved`, and stored by save().
"""

# mypy: disable-error-code="safe-super"

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from addons import Download, Facts, Page, Table
from addons._core.hooks import Hooks
from addons._core.pacing import Pacer
from addons._core.rotation import HostRotation
from addons._core.signals import Signals
from addons._core.store import Store, Unsaved
from addons._core.stored_posts import StoredPosts
from crawlparts import Template

if TYPE_CHECKING:
    from addons._core.client import Client
    from crawlparts.template import State
else:
    State = object


class RunBase(State):
    """A mixin: its super() is the script's CrawlState."""

    def __init__(
        self, options: argparse.Namespace, template: Template, hooks: Hooks, facts: Facts
    ) -> None:
        super().__init__(options)
        self.template = template
        self.hooks, self.addons = hooks, hooks.addons
        self.facts = facts
        self.pacer = Pacer(hooks)
        self.signals = Signals()
        self.rotation = HostRotation() if facts.hosts or facts.has_subdomains else None
        self.state_file = facts.state_file
        self.store: Store | None = None  # only if an add-on opens it
        self.client: Client | None = None  # likewise
        self.unsaved = Unsaved()
        self.stored_posts = StoredPosts()
        self.fetcher: Any = None  # set once every add-on's setup() has run
        self.parts: dict[str, Any] = {}
        self.tables: dict[str, Table] = {}  # by name
        # If an add-on writes Markdown: after the last page, each URL and the text of its file.
        self.markdown: Callable[[], Iterable[tuple[str, str]]] | None = None
        # If an add-on saves the files that rows name: (a page's key, one of its rows, a table's
        # folder) gives that row with the files' paths.
        self.with_files: Callable[[str, dict[str, Any], Path], dict[str, Any]] | None = None
        self.watchers: list[Callable[[Download], bool]] = []  # they may have a download repeated
        self.last_checks: list[Callable[[], None]] = []  # they follow every add-on's setup()
        self.held = ExitStack()  # what is closed when the run ends, or is refused
        self.held_to_the_end = ExitStack()  # likewise, but only after the last words
        self.exit_code = 0
        self.interruption = ""  # what ended the run from outside, such as a signal
        self.skips_start_url = False
        self.guessed: set[str] = set()  # the URLs that add-ons made up, with no link to them
        self.postponed: dict[str, Page] = {}
        self.revisits: dict[str, int] = {}  # finished URLs that wait to be read again: their depth
        self.recording: Page | None = None  # the page whose links are being queued
        self.reported: list[Page] = []  # its lines
        self.newest_link: dict[str, str] = {}  # the URL that is being judged, and its referrer

    @property
    def requests(self) -> int:
        return self.pacer.requests

    @property
    def in_flight(self) -> int:
        """How many requests have been sent, and are yet to be answered."""
        with self.hooks.lock:
            return sum(queue.in_flight for queue in list(self.pacer.queues.values()))

    @property
    def pending(self) -> int:
        return len(self.queue) + len(self.running) + len(self.postponed)

    @property
    def stopped(self) -> str:
        """Why no more requests are made, or ""."""
        return self.pacer.stopped

    @property
    def why_stopped(self) -> str:
        """What has kept the run from its end, other than --max-pages. Or ""."""
        notes = (page.note for page in self.postponed.values())
        return self.stopped or self.interruption or next(notes, "")

    def open_store(self) -> Store:
        """Return the crawl's store: the file that `resume` names, or else a temporary one."""
        if not self.store:
            folder = self.facts.output_folder  # TMPDIR may be small or full
            self.store = Store(self.host, self.options.start_url, self.state_file, folder)
        return self.store

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Change memory, the output and the store together, whenever Ctrl-C comes."""
        with self.signals.deferred():
            yield
            self.save()

    def save(self, commit: bool = True) -> None:
        if self.store:
            self.store.apply(self.unsaved)
            if commit:
                self.store.commit()
        self.unsaved = Unsaved()
