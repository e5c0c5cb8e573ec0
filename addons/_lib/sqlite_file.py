"""Looks at a SQLite file without changing it, as merely opening it could."""

import os
import sqlite3
from pathlib import Path, PurePath
from urllib.parse import quote


def identity_of(path: Path) -> tuple[int, int]:
    """Return the file's application_id and user_version."""
    with path.open("rb") as file:
        header = file.read(100)  # laid out in sqlite.org/fileformat.html
    return int.from_bytes(header[68:72], "big"), int.from_bytes(header[60:64], "big")


def open_read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{uri_of(path.absolute())}?immutable=1", uri=True)


def uri_of(path: PurePath) -> str:
    """Return a URI with no host, which SQLite would refuse: a UNC path's server is in its path."""
    slashed = path.as_posix()
    return "file://" + quote(os.fsencode(slashed if slashed[0] == "/" else f"/{slashed}"), "/:")
