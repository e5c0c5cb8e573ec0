"""Writes result files so that a reader sees the old one or the new one, never half of one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from addons import UsageError


def check_writable(path: Path, state_file: Path | None) -> None:
    """Refuse, before the crawl, a path that could not be written after it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
        if state_file and path.resolve() == state_file.resolve():
            raise UsageError(f"cannot write {path}: it is the state file")
        if path.exists():
            if not path.is_file():
                raise UsageError(f"cannot write {path}: it is not a plain file")
            path.open("a").close()  # fails if it is read-only, or open in Excel
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
