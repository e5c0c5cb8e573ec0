"""Write the crawl's pages, items and links as JSON Lines and CSV, also after Ctrl-C.

Run:
    python crawl.py https://example.com --with export --output results

For --xlsx: pip install xlsxwriter
"""

import csv
import json
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from addons import Addon, Facts, Table, UsageError
from addons._lib.flags import DefaultPath
from addons._lib.whole_files import FileSet, check_writable, sole_use
from addons.export.cells import as_json, csv_rows, sheet_rows
from addons.export.earlier import LABEL_FILE, Exports, exports_in, label_text, shelve
from addons.export.ownership import BEGINNINGS, PAGE_COLUMNS, SCRAPED, WORKBOOK, is_foreign
from addons.export.redirects import REDIRECT_COLUMNS, redirect_rows
from addons.export.scraped import Scraped
from crawlparts.console import warn
from crawlparts.urls import url_of

LINK_COLUMNS = ["source", "target", "relation"]


class Export(Addon):
    def options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        text = "where to write the exports (output)"
        add("--output", type=Path, default=DefaultPath("output"), metavar="DIR", help=text)
        add("--raw-csv", action="store_true", help="leave the CSV files' texts as they are")
        add("--xlsx", action="store_true", help=f"write the tables to {WORKBOOK} too, for Excel")
        add("--unique", default="", metavar="FIELD", help="keep the first row for each value")

    @property
    def declared_facts(self) -> Facts:
        return Facts(output_folder=self.args.output)

    def setup(self) -> None:
        self.folder: Path = self.args.output
        for name in [*BEGINNINGS, *SCRAPED, "redirects.csv"]:
            check_writable(self.folder / name, self.run.state_file)
        if self.args.xlsx:
            try:
                from addons.export.workbook import write_workbook
            except ModuleNotFoundError:
                raise UsageError("--xlsx needs: pip install xlsxwriter") from None
            self.write_workbook = write_workbook
        self.run.held.enter_context(sole_use(self.folder, "export"))
        self.run.last_checks.append(self.check_names)  # by then the tables are known
        self.store = self.run.open_store()
        self.run.results.keep_in(self.folder)

    def check_names(self) -> None:
        """Only the crawl will show whether there is to be an items.csv."""
        columns = {f"{name}.csv": table.columns for name, table in self.run.tables.items()}
        columns |= {"links.csv": LINK_COLUMNS}
        for name in [*BEGINNINGS, "pages.csv", *columns, *[WORKBOOK] * self.args.xlsx]:
            check_writable(path := self.folder / name, self.run.state_file)
            if is_foreign(path, name, columns.get(name, ())):
                raise UsageError(f"{path} is someone else's file: move it, or use another --output")

    def place_for(self, name: str, columns: Sequence[str] = ()) -> Path:
        """Return where an export goes: its usual place, unless that is taken."""
        path = usual = self.folder / name
        while is_foreign(path, name, columns):
            path = path.with_stem(f"{path.stem}-crawl")
        if path != usual:
            warn(f"Warning: {usual} is someone else's file. Ours is {path.name}.")
        return self.places.set_aside(path.name) if self.folder == self.places.partial else path

    def finish(self) -> None:
        self.places, old = self.run.results.places, exports_in(self.folder)
        why = ""
        if old and not self.places.may_replace(old.label):
            why = f", since {self.folder} has a better run's results"
            self.folder, old = self.places.partial, None
        with FileSet() as self.files:
            self.write_all()
            self.make_way(old)  # only now, so that a full disk leaves the old set in place
        warn(f"Exported to {self.folder}{why}")

    def make_way(self, old: Exports | None) -> None:
        """Move old exports that the new ones would destroy, and label the new ones."""
        written, label = list(self.files.drafts), self.places.label
        if old and old.label.host != label.host:
            self.files.outdated += (path for path in old.paths if path not in written)
        replaced = [path for path in written + self.files.outdated if path.is_file()]
        if old and self.places.must_keep(old.label):
            shelve(self.run.results.root, old.label, list(dict.fromkeys(replaced)))
        if self.folder != self.places.partial:
            left = [path for path in old.paths if path not in replaced] if old else []
            with self.files.open(self.folder / LABEL_FILE) as file:
                file.write(label_text(label, written + left))

    def write_all(self) -> None:
        store = self.store
        self.write_lines("pages.jsonl", map(as_json, self.pages(f"{PAGE_COLUMNS}, data")))
        self.write_tables()
        rejected = (
            {"url": url_of(row["url"]), "source": row["referrer"], "reason": row["reason"]}
            for row in store.urls("rejected")
        )
        self.write_lines("rejected.jsonl", map(as_json, rejected))
        self.write_lines("crawled.txt", (url_of(page["url"]) for page in store.pages("url")))
        self.write_lines("queue.txt", (url_of(row["url"]) for row in store.urls("pending")))
        self.write_lines("summary.json", [json.dumps(self.summary(), indent=2)])

    def write_tables(self) -> None:
        tables = Scraped(self.run, self.folder).tables(self.args.unique) | self.run.tables
        tables["redirects"] = Table(REDIRECT_COLUMNS, lambda: redirect_rows(self.store))
        tables["links"] = Table(LINK_COLUMNS, self.links)
        for name, table in tables.items():
            path = self.place_for(f"{name}.csv", table.columns)
            with self.files.open(path) as file:
                file.write("\ufeff")  # Excel needs this mark, and the codec utf-8-sig is slow
                csv.writer(file).writerows(csv_rows(name, table, self.args.raw_csv))
        if "items" not in tables and not is_foreign(path := self.folder / "items.csv", path.name):
            self.files.outdated.append(path)
        if self.args.xlsx:
            sheets = {name: sheet_rows(name, table) for name, table in tables.items()}
            with self.files.open(self.place_for(WORKBOOK)) as file:
                self.write_workbook(file.buffer, sheets)

    def pages(self, columns: str) -> Iterator[dict[str, Any]]:
        """Yield the store's pages, a POST under its plain URL. Its note says what it was."""
        for page in self.store.pages(columns):
            yield page | {"url": url_of(page["url"])}

    def links(self) -> Iterator[tuple[str, str, str]]:
        external = self.run.external
        for page in self.pages("url, links"):
            source = page["url"]
            for link in page["links"]:
                yield source, link, "external" if link in external else "internal"

    def summary(self) -> dict[str, object]:
        counts, verdict = self.store.counts(), self.run.results.verdict
        return {
            "visited": counts["visit"] + counts["skip"] + counts["error"],
            "pages_completed": counts["visit"],
            "failed": counts["error"],
            "rejected": counts["rejected"],
            "pending": counts["pending"],
            "external": counts["external"],
            "requests": self.run.requests,
            "elapsed_seconds": round(time.monotonic() - self.run.started, 3),
            "verdict": verdict.name,
            "reasons": verdict.reasons,
        }

    def write_lines(self, name: str, lines: Iterable[str]) -> None:
        with self.files.open(self.place_for(name)) as file:
            file.writelines(f"{line}\n" for line in lines)
