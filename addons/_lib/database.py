"""Opens a SQLite file of ours and brings it up to date. Any other file is refused untouched."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote

from addons._lib.errors import UsageError

Check = Callable[[sqlite3.Connection], None]


@dataclass(frozen=True)
class Format:
    """A kind of file."""

    refusal: str  # what is said of any other file, after its name
    application_id: int
    # The statements that lead to each version from the one before. A new file goes through all.
    steps: dict[int, str]
    is_private: bool = True  # whether only its owner may read it


def open_database(path: Path, kind: Format, check: Check = lambda db: None) -> sqlite3.Connection:
    """Open or create a file, and lock it until it is closed. `check` may refuse its content."""
    try:
        if path.is_file() and path.stat().st_size:
            check_without_touching(path, kind, check)
        elif kind.is_private:
            path.touch(0o600)
        db = connect(path.absolute())
        try:
            bring_up_to_date(db, kind, path, check)
            if kind.is_private:
                path.chmod(0o600)
            db.execute("PRAGMA journal_mode = WAL")  # the log gets the file's permissions
            db.execute("PRAGMA synchronous = NORMAL")  # a power cut may cost the last commits
        except BaseException:
            db.close()
            raise
    except (sqlite3.Error, OSError) as error:
        problem = "another run is using it" if "locked" in str(error) else error
        raise UsageError(f"cannot use {path}: {problem}") from None
    return db


def connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0, check_same_thread=False)  # pages() may change threads
    db.execute("PRAGMA locking_mode = EXCLUSIVE")
    return db


def bring_up_to_date(db: sqlite3.Connection, kind: Format, path: Path | str, check: Check) -> None:
    """Create or migrate the tables in one transaction, so that a kill leaves the old version."""
    with db:
        db.execute("BEGIN EXCLUSIVE")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        check_version(path, kind, version)
        for number in range(version + 1, max(kind.steps) + 1):
            for statement in kind.steps[number].split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {number}")
            db.execute(f"PRAGMA application_id = {kind.application_id}")
        check(db)


def check_without_touching(path: Path, kind: Format, check: Check) -> None:
    """Merely opening a file could change it, so this reads its header first."""
    with path.open("rb") as file:
        header = file.read(100)  # laid out in sqlite.org/fileformat.html
    if int.from_bytes(header[68:72], "big") != kind.application_id:
        raise UsageError(f"{path} {kind.refusal}")
    check_version(path, kind, int.from_bytes(header[60:64], "big"))
    # A file caught in mid-write cannot be read this way. It is checked once it is open.
    read_only = sqlite3.connect(f"{uri_of(path.absolute())}?immutable=1", uri=True)
    with closing(read_only), suppress(sqlite3.DatabaseError):
        check(read_only)


def check_version(path: Path | str, kind: Format, version: int) -> None:
    if version > max(kind.steps):
        raise UsageError(f"{path} has format {version}, from a newer version of these add-ons")


def uri_of(path: PurePath) -> str:
    """Return a URI with no host, which SQLite would refuse: a UNC path's server is in its path."""
    slashed = path.as_posix()
    return "file://" + quote(os.fsencode(slashed if slashed[0] == "/" else f"/{slashed}"), "/:")
