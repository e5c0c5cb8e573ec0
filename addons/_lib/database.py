"""Opens a SQLite file of an add-on's own, and refuses any other file untouched."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from addons._lib.errors import UsageError
from addons._lib.sqlite_file import identity_of, open_read_only


@dataclass(frozen=True)
class Format:
    name: str  # as in "not a cache file"
    application_id: int
    version: int
    tables: str


def open_database(
    path: Path, kind: Format, check: Callable[[sqlite3.Connection], None] = lambda db: None
) -> sqlite3.Connection:
    """Open or create a file that is its owner's alone. `check` may refuse it by its content."""
    try:
        if path.is_file() and path.stat().st_size:
            check_without_touching(path, kind, check)
        else:
            path.touch(0o600)
        db = sqlite3.connect(path.absolute(), timeout=0, check_same_thread=False)
        try:
            take_over(db, kind)
            check(db)
            path.chmod(0o600)
            db.execute("PRAGMA journal_mode = WAL")  # the log gets the file's permissions
            db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            db.close()
            raise
    except (sqlite3.Error, OSError) as error:
        problem = "another run is using it" if "locked" in str(error) else error
        raise UsageError(f"cannot use {path}: {problem}") from None
    return db


def take_over(db: sqlite3.Connection, kind: Format) -> None:
    """Lock the file until it is closed, and give a new one its tables."""
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    with db:
        db.execute("BEGIN EXCLUSIVE")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            for statement in kind.tables.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {kind.application_id}")
            db.execute(f"PRAGMA user_version = {kind.version}")


def check_without_touching(
    path: Path, kind: Format, check: Callable[[sqlite3.Connection], None]
) -> None:
    application, version = identity_of(path)
    if application != kind.application_id:
        raise UsageError(f"{path} is not {kind.name}, and is left as it is")
    if version > kind.version:
        raise UsageError(f"{path} has format {version}, from a newer version of these add-ons")
    # A file caught in mid-write cannot be read this way. It is checked once it is open.
    with closing(open_read_only(path)) as db, suppress(sqlite3.DatabaseError):
        check(db)
