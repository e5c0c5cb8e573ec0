"""Writes result files so that a reader sees the old ones or the new ones, never a mixture."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from addons._lib.errors import UsageError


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


class FileSet:
    """Files that replace their old versions together, once all are written in full."""

    def __init__(self) -> None:
        self.drafts: dict[Path, Path] = {}
        self.outdated: list[Path] = []  # old files that have no new version

    def __enter__(self) -> "FileSet":
        return self

    @contextmanager
    def open(self, path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
        draft = self.drafts[path] = path.with_name(f".{path.name}.part")
        try:
            with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise OSError(f"cannot write {path}: {error.strerror}") from None

    def __exit__(self, failure: object, *details: object) -> None:
        try:
            if not failure:
                for path, draft in self.drafts.items():
                    draft.replace(path)
                for path in self.outdated:
                    path.unlink(missing_ok=True)
        finally:
            for draft in self.drafts.values():
                draft.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Write a set of just one file."""
    with FileSet() as files, files.open(path, encoding) as file:
        yield file
