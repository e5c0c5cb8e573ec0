"""The files that a crawl has found: saves them side by side, and lists them in files.csv."""

from __future__ import annotations

import csv
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import crawl
from addons import Postpone, UsageError
from addons._lib.cells import for_spreadsheets
from addons._lib.folder import Folder, NotOurs
from addons._lib.whole_files import check_writable, replacing
from addons.files.download import Downloader, Failed, Note, Rejected

if TYPE_CHECKING:
    from addons import Run

COLUMNS = ["url", "path", "bytes", "sha256", "source"]


class WantedFiles:
    def __init__(self, run: Run, path: Path) -> None:
        self.run, self.store, self.path = run, run.open_store(), path
        self.counts = Counter({"saved": 0, "unchanged": 0})
        self.settled: set[str] = set()  # in this run, for better or worse

    @cached_property
    def folder(self) -> Folder:
        return Folder(self.path, "files")

    def add(self, url: str, depth: int, source: str) -> None:
        """Of a file's sources, keep the one nearest to the start, in any order of arrival."""
        if not (known := self.store.get("files", url)) or [depth, source] < known:
            self.store.put("files", url, [depth, source])

    def pending(self) -> list[str]:
        urls = (url for url, _ in self.store.findings("files") if url not in self.settled)
        return [url for url in urls if not self.store.get("files done", url)]

    def save_all(self, downloader: Downloader) -> None:
        waiting, workers = iter(self.pending()), self.run.workers
        pool = ThreadPoolExecutor(workers)  # no `with`: Ctrl-C must not wait for the threads
        running: dict[Future[tuple[str, Note | None]], str] = {}
        while True:
            for url in islice(waiting, 0 if self.run.stopped else workers - len(running)):
                running[pool.submit(downloader.fetch, url)] = url
            if not running:
                break
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                with self.run.transaction():
                    self.settle(running.pop(future), future)
        pool.shutdown()

    def settle(self, url: str, future: Future[tuple[str, Note | None]]) -> None:
        try:
            verdict, note = future.result()
            self.folder.keep_note(url, note)
            self.store.put("files done", url, True)
        except Postpone:
            return
        except Rejected as rule:
            verdict = str(rule)
        except (Failed, NotOurs, OSError) as problem:
            verdict, source = "failed", self.store.get("files", url)[1]
            why = getattr(problem, "strerror", None) or problem
            linked = f"; linked from {source}" if source else ""
            crawl.warn(f"Warning: cannot save {url} ({why}{linked})")
            if isinstance(problem, OSError):  # the fault is here, not on the site
                self.run.exit_code = 1
        self.settled.add(url)
        if verdict:
            self.counts[verdict] += 1

    def finish(self) -> None:
        try:
            with closing(self.folder), replacing(list_path(self.path), "utf-8-sig") as file:
                csv.writer(file).writerows([COLUMNS, *sorted(self.rows())])
        except OSError as error:
            sys.exit(f"Files: {error}")
        if pending := len(self.pending()):
            self.counts["pending"] = pending
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items())
        crawl.warn(f"Files: {counts}. See {self.run.options.files}, and files.csv beside it.")

    def rows(self) -> Iterator[list[str]]:
        """Yield a row for each file of this crawl that is there, whichever run has saved it."""
        listed = set()
        for url, (_, source) in sorted(self.store.findings("files"), key=lambda found: found[1]):
            if (note := self.folder.note(url)) and note["name"] not in listed:
                listed.add(note["name"])
                note = self.folder.note(note["url"]) or note  # the one that is kept up to date
                file = self.path / note["name"]
                if file.is_file() and file.stat().st_size == note["bytes"]:
                    path = for_spreadsheets(f"{self.path.name}/{note['name']}")
                    yield [note["url"], path, note["bytes"], note["sha256"], source]


def list_path(folder: Path) -> Path:
    return folder.parent / "files.csv"


def check_list(folder: Path, state_file: Path | None) -> None:
    check_writable(path := list_path(folder), state_file)
    if path.exists():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.readline(99).strip() != ",".join(COLUMNS):
                raise UsageError(f"{path} is someone else's file: move it, or use another --files")
