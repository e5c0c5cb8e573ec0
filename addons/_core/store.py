"""The crawl in SQLite. Resume, exports and the report are all views of it.

A page, the URLs that it led to and the findings about it are committed together, so a kill at any
moment leaves a state that a crawl really had.
"""

import json
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from addons import Page, UsageError
from addons._core.state_file import open_state_file, open_temporary
from addons._lib.database import commit_migration, damaged, is_damage
from crawlparts.page import ENCODER

Meta = dict[str, Any] | None
UNDER_WAY = "crawl", "is under way"  # a topic and its key, until a run gets to the very end
ADD_URL = "REPLACE INTO urls VALUES (?1, ?2, ?3, ?4, ?5, (SELECT meta FROM urls WHERE url = ?1))"
ADD_PAGE = f"INSERT INTO pages VALUES ({', '.join('?' * 15)})"
JSON_COLUMNS = {"data", "links", "hops", "meta"}


class Url(NamedTuple):
    """A URL that has no page."""

    url: str
    kind: str  # "pending", "rejected" or "external"
    depth: int
    referrer: str
    reason: str


class Line(NamedTuple):
    """One line of output. A redirect makes two of one fetched page."""

    page: Page
    fetched: Page
    meta: Meta


@dataclass
class Unsaved:
    """What a crawl has changed since it was last saved."""

    urls: list[Url] = field(default_factory=list)
    meta: dict[str, Meta] = field(default_factory=dict)  # by URL
    lines: list[Line] = field(default_factory=list)
    revisits: dict[str, int] = field(default_factory=dict)  # the pages to read again: their depth
    replaced: list[str] = field(default_factory=list)  # those that were, and have a new line


class Store:
    def __init__(self, host: str, start_url: str, path: Path | None, folder: Path | None) -> None:
        """Open the file at `path`, or else a temporary one, in `folder` if there is one."""
        self.name = str(path or "the temporary store")
        self.leftover = ""  # a file to delete at the end
        self.is_kept = bool(path)
        self.has_unsaved = False
        try:
            if path:
                self.db = open_state_file(path, host, start_url)
            else:
                self.db, self.leftover = open_temporary(folder, host, start_url)
        except (sqlite3.Error, OSError) as error:
            raise UsageError(f"cannot use {self.name}: {error}") from None
        self.db.row_factory = sqlite3.Row

    def accept(self) -> None:
        """The run goes ahead, so an older file's migration may be committed."""
        if self.db.in_transaction and self.is_kept:
            self.commit()
            commit_migration(self.db)

    # ---- Writing. Nothing counts until commit(). ----

    def write(self, statement: str, values: Sequence[object] = ()) -> None:
        self.has_unsaved = True
        try:
            self.db.execute(statement, values)
        except sqlite3.OperationalError as error:
            sys.exit(f"Cannot write to {self.name}: {error}. Is the disk full?")
        except sqlite3.DatabaseError as error:
            self.fail(error)

    def commit(self) -> None:
        if self.db.in_transaction:
            self.write("COMMIT")
        self.has_unsaved = False

    def roll_back(self) -> bool:
        """Undo what is not committed. Return whether there was any such thing."""
        self.db.rollback()
        had_unsaved, self.has_unsaved = self.has_unsaved, False
        return had_unsaved

    def close(self) -> None:
        self.db.close()
        if self.leftover:
            Path(self.leftover).unlink(missing_ok=True)

    def apply(self, changes: Unsaved) -> None:
        for url in changes.urls:
            self.write(ADD_URL, url)
        for key, meta in changes.meta.items():
            self.write("UPDATE urls SET meta = ? WHERE url = ?", (as_json(meta), key))
        for key in changes.replaced:
            self.write("DELETE FROM pages WHERE url = ?", [key])
            self.remove("revisits", key)
        for line in changes.lines:
            self.add_page(*line)
        for key, depth in changes.revisits.items():
            self.put("revisits", key, depth)

    def add_page(self, line: Page, fetched: Page, meta: Meta) -> None:
        timings = fetched.extras["timings"]
        clock, elapsed = timings.get(line.url) or next(reversed(timings.values()))
        when = datetime.fromtimestamp(clock, UTC).isoformat(timespec="milliseconds")
        hops = fetched.hops if line.key == fetched.first_key else []
        target = fetched.key if line.key != fetched.key else ""
        note = line.remark.encode(errors="backslashreplace").decode()
        if line.mark and line.outcome != "error":  # it is never sent again, so its body can go
            meta = line.meta
        values = (
            line.key, line.outcome, note, line.status or None, line.content_type, line.depth,
            line.referrer, when, round(elapsed, 4), ENCODER.encode(line.data),
            json.dumps(line.links), json.dumps(hops), target, as_json(meta), line.fault,
        )  # fmt: skip
        self.write(ADD_PAGE, values)
        self.write("DELETE FROM urls WHERE url = ?", [line.key])

    def add_sitemap(self, url: str) -> None:
        self.write("INSERT OR IGNORE INTO sitemaps VALUES (?)", [url])

    def put(self, topic: str, key: str, value: Any) -> None:
        """Keep a finding: any JSON value, under a topic of the add-on's choice."""
        self.write("REPLACE INTO findings VALUES (?, ?, ?)", (topic, key, json.dumps(value)))

    def remove(self, topic: str, key: str) -> None:
        self.write("DELETE FROM findings WHERE topic = ? AND key = ?", (topic, key))

    def clear(self) -> None:
        for table in ("pages", "urls", "sitemaps", "findings"):
            self.write(f"DELETE FROM {table}")

    def requeue(self, urls: list[str]) -> None:
        """Make these finished pages pending again."""
        as_pending = "SELECT url, 'pending', depth, referrer, '', meta FROM pages WHERE url = ?"
        for url in urls:
            self.write(f"REPLACE INTO urls {as_pending}", [url])
            self.write("DELETE FROM pages WHERE url = ?", [url])

    def take_unfinished(self) -> list[tuple[str, int, str, Meta]]:
        """Remove the URLs that have no page. Return each with its depth, referrer and meta."""
        order = "depth, kind != 'pending', rowid"
        rows = self.read(f"SELECT url, depth, referrer, meta FROM urls ORDER BY {order}")
        taken = [(url, depth, by, self.value_of(meta)) for url, depth, by, meta in rows]
        self.write("DELETE FROM urls")
        return taken

    # ---- Reading ----

    def read(self, query: str, values: Sequence[object] = ()) -> Iterator[sqlite3.Row]:
        try:
            # Not `yield from`, which would close the cursor, perhaps after the database.
            for row in self.db.execute(query, values):  # noqa: UP028
                yield row
        except sqlite3.DatabaseError as error:
            self.fail(error)

    def fail(self, error: sqlite3.Error) -> NoReturn:
        raise SystemExit(damaged(self.name)) if is_damage(error) else error

    def value_of(self, text: str | None) -> Any:
        try:
            return text and json.loads(text)
        except ValueError:
            sys.exit(damaged(self.name))

    def pages(self, columns: str = "*", where: str = "true") -> Iterator[dict[str, Any]]:
        """Yield the finished pages in the order of their lines. A POST's `url` is its key."""
        query = f"SELECT {columns} FROM pages WHERE {where} ORDER BY rowid"
        return map(self.as_page, self.read(query))

    def page(self, url: str, columns: str = "*") -> dict[str, Any] | None:
        rows = list(self.read(f"SELECT {columns} FROM pages WHERE url = ?", [url]))
        return self.as_page(rows[0]) if rows else None

    def as_page(self, row: sqlite3.Row) -> dict[str, Any]:
        page = dict(zip(row.keys(), row, strict=True))  # dict(row) would search for each name
        for column in JSON_COLUMNS.intersection(page):
            page[column] = self.value_of(page[column])
        return page

    def urls(self, kind: str) -> Iterator[sqlite3.Row]:
        """Yield the URLs that are "pending", "rejected" or "external"."""
        return self.read("SELECT * FROM urls WHERE kind = ? ORDER BY rowid", [kind])

    def sitemaps(self) -> set[str]:
        return {url for (url,) in self.db.execute("SELECT url FROM sitemaps")}

    def get(self, topic: str, key: str) -> Any:
        """Return a finding, or None."""
        query = "SELECT value FROM findings WHERE topic = ? AND key = ?"
        rows = list(self.read(query, (topic, key)))
        return self.value_of(rows[0][0]) if rows else None

    def findings(self, topic: str) -> Iterator[tuple[str, Any]]:
        """Yield a topic's keys and values, in the order of the keys."""
        query = "SELECT key, value FROM findings WHERE topic = ? ORDER BY key"
        return ((key, self.value_of(value)) for key, value in self.read(query, [topic]))

    def is_finished(self) -> bool:
        """Return whether it holds a crawl that left nothing to do."""
        counts = self.counts()
        has_pages = counts["visit"] + counts["skip"] + counts["error"] > 0
        return has_pages and not (counts["pending"] or self.get(*UNDER_WAY))

    def counts(self) -> dict[str, int]:
        """Return how many URLs there are of each outcome and of each kind."""
        rows = self.db.execute(
            "SELECT outcome, count(*) FROM pages GROUP BY 1"
            " UNION ALL SELECT kind, count(*) FROM urls GROUP BY 1"
        )
        zeros = dict.fromkeys(["visit", "skip", "error", "pending", "rejected", "external"], 0)
        return zeros | dict(rows.fetchall())


def as_json(meta: Meta) -> str | None:
    return None if meta is None else json.dumps(meta)
