"""The crawl in SQLite. Resume, exports and the report are all views of it.

A page and the URLs that it led to are committed together, so a kill at any moment leaves a state
that a crawl really had.
"""

import json
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from addons import Page, UsageError
from addons._pacer import Timings

APPLICATION_ID = 0x4372776C  # "Crwl"
FORMAT_VERSION = 1
SCHEMA = """
CREATE TABLE crawl (host TEXT NOT NULL, start_url TEXT NOT NULL);
-- Finished URLs. `data`, `links` and `hops` are JSON. The first URL of a redirect has the chain's
-- `hops`, as [URL, status] pairs from itself on, and in `target` the other URL that it ended on.
CREATE TABLE pages (
    url TEXT PRIMARY KEY, outcome TEXT NOT NULL, note TEXT NOT NULL, status INTEGER,
    content_type TEXT NOT NULL, depth INTEGER NOT NULL, referrer TEXT NOT NULL,
    fetched_at TEXT NOT NULL, elapsed REAL NOT NULL,
    data TEXT NOT NULL, links TEXT NOT NULL, hops TEXT NOT NULL, target TEXT NOT NULL
);
-- All other URLs. `kind` is pending, rejected or external.
CREATE TABLE urls (
    url TEXT PRIMARY KEY, kind TEXT NOT NULL, depth INTEGER NOT NULL, referrer TEXT NOT NULL,
    reason TEXT NOT NULL
);
-- The sitemaps that were read to their end.
CREATE TABLE sitemaps (url TEXT PRIMARY KEY)
"""


class Store:
    def __init__(self, host: str, start_url: str, path: Path | None = None) -> None:
        """Open the file at `path`, or a temporary one that SQLite deletes."""
        self.name = str(path or "the temporary store")
        self.new_pages: list[tuple[Any, ...]] = []
        self.new_urls: list[tuple[Any, ...]] = []
        try:
            if path and path.exists() and path.stat().st_size:
                check_without_touching(path, host)
            self.db = sqlite3.connect(path.absolute() if path else "", timeout=0)
            self.db.row_factory = sqlite3.Row
            self.db.execute("PRAGMA locking_mode = EXCLUSIVE")  # until this process ends
            with self.db:
                self.db.execute("BEGIN EXCLUSIVE")
                if not self.db.execute("PRAGMA application_id").fetchone()[0]:
                    self.create(host, start_url)
                check_host(self.db, self.name, host)
            self.db.execute("PRAGMA journal_mode = WAL")
            self.db.execute("PRAGMA synchronous = NORMAL")  # a power cut may cost the last pages
            self.db.execute("PRAGMA wal_autocheckpoint = 4000")  # each one waits for the disk
        except (sqlite3.Error, OSError) as error:
            problem = "another run is using it" if "locked" in str(error) else error
            raise UsageError(f"cannot use {self.name}: {problem}") from None

    def create(self, host: str, start_url: str) -> None:
        for statement in SCHEMA.split(";"):
            self.db.execute(statement)
        self.db.execute("INSERT INTO crawl VALUES (?, ?)", (host, start_url))
        self.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        self.db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    # ---- Writing ----

    def add_url(self, url: str, kind: str, depth: int, referrer: str, reason: str) -> None:
        self.new_urls.append((url, kind, depth, referrer, reason))

    def add_page(self, line: Page, fetched: Page, timings: Timings) -> None:
        """Add one line of output. A redirect makes two of one fetched page."""
        clock, elapsed = timings.get(line.url) or next(reversed(timings.values()))
        when = datetime.fromtimestamp(clock, timezone.utc).isoformat(timespec="milliseconds")
        hops = fetched.hops if line.url == fetched.first_url else []
        target = fetched.url if line.url != fetched.url else ""
        note = line.note.encode(errors="backslashreplace").decode()
        self.new_pages.append((
            line.url, line.outcome, note, line.status or None, line.content_type, line.depth,
            line.referrer, when, round(elapsed, 4), json.dumps(line.data, default=str),
            json.dumps(line.links), json.dumps(hops), target,
        ))  # fmt: skip

    def commit(self, sitemap: str = "") -> None:
        """Write what was added. If it came from a sitemap, note that this one is done."""
        pages, urls, self.new_pages, self.new_urls = self.new_pages, self.new_urls, [], []
        try:
            with self.db:
                self.db.executemany("INSERT OR REPLACE INTO urls VALUES (?, ?, ?, ?, ?)", urls)
                self.db.executemany(f"INSERT INTO pages VALUES ({', '.join('?' * 13)})", pages)
                self.db.executemany("DELETE FROM urls WHERE url = ?", [page[:1] for page in pages])
                if sitemap:
                    self.db.execute("INSERT OR IGNORE INTO sitemaps VALUES (?)", [sitemap])
        except sqlite3.Error as error:
            sys.exit(f"Cannot write to {self.name}: {error}. Is the disk full?")

    def close(self) -> None:
        self.db.close()

    # ---- Reading ----

    def pages(self, columns: str = "*") -> Iterator[dict[str, Any]]:
        """Yield the finished pages in the order of their lines."""
        for row in self.db.execute(f"SELECT {columns} FROM pages ORDER BY rowid"):
            page = dict(row)
            for column in page.keys() & {"data", "links", "hops"}:
                page[column] = json.loads(page[column])
            yield page

    def urls(self, kind: str) -> Iterator[sqlite3.Row]:
        return self.db.execute("SELECT * FROM urls WHERE kind = ? ORDER BY rowid", [kind])

    def sitemaps(self) -> set[str]:
        return {url for (url,) in self.db.execute("SELECT url FROM sitemaps")}

    def counts(self) -> dict[str, int]:
        """Return how many URLs there are of each outcome and of each kind."""
        rows = self.db.execute(
            "SELECT outcome, count(*) FROM pages GROUP BY 1"
            " UNION ALL SELECT kind, count(*) FROM urls GROUP BY 1"
        )
        zeros = dict.fromkeys(["visit", "skip", "error", "pending", "rejected", "external"], 0)
        return zeros | dict(rows.fetchall())


def check_without_touching(path: Path, host: str) -> None:
    """Refuse a file before it is opened for writing, which alone could change it."""
    with path.open("rb") as file:
        header = file.read(100)  # laid out in sqlite.org/fileformat.html
    version, application = (int.from_bytes(header[at : at + 4], "big") for at in (60, 68))
    if application != APPLICATION_ID:
        raise UsageError(f"{path} is not a crawl's state file: name another with --state")
    if version > FORMAT_VERSION:
        raise UsageError(f"{path} has format {version}, from a newer version of these add-ons")
    # A file caught in mid-write cannot be read this way. It is checked once it is open.
    read_only = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)
    with closing(read_only), suppress(sqlite3.DatabaseError):
        check_host(read_only, str(path), host)


def check_host(db: sqlite3.Connection, name: str, host: str) -> None:
    for (theirs,) in db.execute("SELECT host FROM crawl WHERE host != ?", [host]):
        raise UsageError(f"{name} holds a crawl of another site, {theirs}: use another --state")
