"""Opens the SQLite file behind a store: checks it, creates it, or brings it up to date."""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from addons import UsageError
from addons._lib.sqlite_file import identity_of, open_read_only

APPLICATION_ID = 0x4372776C  # "Crwl"
# The statements that lead to each format from the one before. A new file goes through them all.
FORMATS = {
    1: """
    CREATE TABLE crawl (host TEXT NOT NULL, start_url TEXT NOT NULL);
    -- Finished URLs. `data`, `links` and `hops` are JSON. The first URL of a redirect has the
    -- chain's `hops`, as [URL, status] pairs, and in `target` the other URL that it ended on.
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
    """,
    2: """
    -- `meta` is JSON, or NULL unless enqueue() named the URL.
    ALTER TABLE urls ADD COLUMN meta TEXT;
    ALTER TABLE pages ADD COLUMN meta TEXT;
    ALTER TABLE pages ADD COLUMN fault TEXT NOT NULL DEFAULT '';
    UPDATE pages SET fault = 'scrape' WHERE note LIKE 'scrape failed%';
    -- What add-ons note about the crawl. `value` is JSON.
    CREATE TABLE findings (topic TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (topic, key))
    """,
}
FORMAT_VERSION = max(FORMATS)


def open_state_file(path: Path, host: str, start_url: str) -> sqlite3.Connection:
    if path.exists() and path.stat().st_size:
        check_without_touching(path, host)
    db = connect(path.absolute())
    try:
        bring_up_to_date(db, str(path), host, start_url)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")  # a power cut may cost the last pages
        db.execute("PRAGMA wal_autocheckpoint = 4000")  # each one waits for the disk
    except BaseException:
        db.close()
        raise
    return db


def open_temporary(
    folder: Path | None, host: str, start_url: str
) -> tuple[sqlite3.Connection, str]:
    """Return a new database, and its file's name if that must be deleted after it is closed."""
    name = ""  # SQLite then makes a file in TMPDIR, and deletes it
    with suppress(OSError):
        if isinstance(folder, Path):
            folder.mkdir(parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(".db", ".crawl-", folder)
            os.close(descriptor)
    db = connect(name)
    db.execute("PRAGMA journal_mode = MEMORY")
    db.execute("PRAGMA synchronous = OFF")
    bring_up_to_date(db, name, host, start_url)
    with suppress(OSError):  # Windows cannot delete a file that is open
        os.unlink(name)
        name = ""
    return db, name


def connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0, check_same_thread=False)  # pages() may change threads
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # until it is closed
    db.execute("PRAGMA temp_store = MEMORY")
    return db


def bring_up_to_date(db: sqlite3.Connection, name: str, host: str, start_url: str) -> None:
    """Create or migrate the tables in one transaction, so that a kill leaves the old format."""
    with db:
        db.execute("BEGIN EXCLUSIVE")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        check_version(name, version)
        for number in range(version + 1, FORMAT_VERSION + 1):
            for statement in FORMATS[number].split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {number}")
        if not version:
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute("INSERT INTO crawl VALUES (?, ?)", (host, start_url))
        check_host(db, name, host)


def check_without_touching(path: Path, host: str) -> None:
    application, version = identity_of(path)
    if application != APPLICATION_ID:
        raise UsageError(f"{path} is not a crawl's state file: name another with --state")
    check_version(str(path), version)
    # A file caught in mid-write cannot be read this way. It is checked once it is open.
    with closing(open_read_only(path)) as db, suppress(sqlite3.DatabaseError):
        check_host(db, str(path), host)


def check_version(name: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise UsageError(f"{name} has format {version}, from a newer version of these add-ons")


def check_host(db: sqlite3.Connection, name: str, host: str) -> None:
    for (theirs,) in db.execute("SELECT host FROM crawl WHERE host != ?", [host]):
        raise UsageError(f"{name} holds a crawl of another site, {theirs}: use another --state")
