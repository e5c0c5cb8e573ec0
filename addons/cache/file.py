"""The cache in SQLite: the latest answers, and what each page showed when it was last crawled."""

import json
import sqlite3
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from addons import UsageError
from addons._lib.database import Format, open_database
from addons.cache.answers import Answer

EMPTY = zlib.compress(b"")
TABLES = """
    CREATE TABLE site (host TEXT NOT NULL);
    -- `kind` is page, or file for robots.txt and sitemaps. `headers` and `details` are JSON.
    CREATE TABLE answers (
        kind TEXT, url TEXT, status INTEGER NOT NULL, headers TEXT NOT NULL,
        details TEXT NOT NULL, body BLOB, PRIMARY KEY (kind, url)
    );
    -- A page's fingerprint `before` and `after` the last crawl that told of it, or NULL for no
    -- page. `reported` is whether that crawl lived to say so.
    CREATE TABLE pages (
        url TEXT PRIMARY KEY, before TEXT, after TEXT, crawl TEXT NOT NULL,
        start_url TEXT NOT NULL, reported INTEGER NOT NULL
    )
"""
CACHE = Format(
    refusal="is not a crawl's cache file, and is left as it is",
    application_id=0x43727743,  # "CrwC"
    steps={1: TABLES},
)


class CacheFile:
    def __init__(self, path: Path, host: str) -> None:
        self.path, self.host = path, host
        self.db = open_database(path, CACHE, self.claim)

    def claim(self, db: sqlite3.Connection) -> None:
        """Mark a new file as this site's, and refuse one that is another's."""
        if not (row := db.execute("SELECT host FROM site").fetchone()):
            db.execute("INSERT INTO site VALUES (?)", [self.host])
        elif row[0] != self.host:
            raise UsageError(f"{self.path} is the cache of another site, {row[0]}: use --cache")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self.db:
                yield
        except sqlite3.OperationalError as error:
            sys.exit(f"Cannot write to {self.path}: {error}. Is the disk full?")

    def get(self, kind: str, url: str) -> Answer | None:
        query = "SELECT status, headers, body, details FROM answers WHERE kind = ? AND url = ?"
        try:
            for status, headers, body, text in self.db.execute(query, (kind, url)).fetchall():
                zlib.decompress(body or EMPTY)  # which checks its sum
                details = json.loads(text)
                was_anonymous = details.pop("anonymous", False)
                return Answer(url, status, json.loads(headers), body, details, was_anonymous)
        except (zlib.error, ValueError, TypeError, sqlite3.OperationalError):
            pass  # a damaged entry is as good as none, and the next answer replaces it
        return None

    def put(self, kind: str, answer: Answer) -> None:
        if answer.is_failure and (old := self.get(kind, answer.url)) and not old.is_failure:
            return
        details = answer.details | ({"anonymous": True} if answer.was_anonymous else {})
        texts = json.dumps(answer.headers), json.dumps(details)
        values = kind, answer.url, answer.status, *texts, answer.body
        self.db.execute("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?)", values)

    def close(self) -> None:
        self.db.close()
