"""The two tables of what was scraped: the pages with their data, and the items."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from addons import Table
from addons._lib.cells import plain_matches
from addons.export.ownership import PAGE_COLUMNS, PAGE_FACTS
from crawlparts.console import warn
from crawlparts.urls import url_of

if TYPE_CHECKING:
    from addons import Run

MAX_COLUMNS = 100  # for your keys. A key that half of the rows have gets a column all the same
MAY_HAVE_ITEMS = """instr(data, '"items"')"""
RARE = "other_fields"  # the column that the remaining keys share


class Row(NamedTuple):
    page: dict[str, Any]  # as the store has it
    data: dict[str, Any]


Rows = Callable[[], Iterator[Row]]  # they are read anew each time, since there may be millions


class Scraped:
    def __init__(self, run: Run, folder: Path) -> None:
        self.run, self.store, self.folder = run, run.open_store(), folder

    def tables(self, unique: str) -> dict[str, Table]:
        """`unique` is a field of the items, or else of the pages' data."""
        items: Rows = self.items
        pages: Rows = self.pages
        if (field := unique or self.run.facts.item_id) and has_field(items, field):
            items = without_repeats("items.csv", items, field)
        elif unique and has_field(pages, unique):
            pages = without_repeats("pages.csv", pages, unique)
        elif unique:
            warn(f"Warning: no row has a value for --unique {unique}, so every row is kept.")
        elif count := count_repeats(items):
            warn(f"items.csv: {repeating(count)} an earlier one. To keep one, use --unique FIELD.")
        tables = {"items": self.table("items.csv", items, "page_url", [])} if any(items()) else {}
        return tables | {"pages": self.table("pages.csv", pages, "url", PAGE_FACTS)}

    def pages(self) -> Iterator[Row]:
        for page in self.store.pages(f"{PAGE_COLUMNS}, data"):
            yield self.row(page, plain_matches(page["data"], self.run.facts.selected_fields))

    def items(self) -> Iterator[Row]:
        for page in self.store.pages("url, data", MAY_HAVE_ITEMS):
            items = page["data"].get("items")
            for item in items if isinstance(items, list) else []:
                yield self.row(page, item if isinstance(item, dict) else {"value": item})

    def row(self, page: dict[str, Any], data: dict[str, Any]) -> Row:
        with_files = self.run.with_files
        return Row(page, with_files(page["url"], data, self.folder) if with_files else data)

    def table(self, name: str, rows: Rows, first: str, last: list[str]) -> Table:
        """Your columns stand between the URL and the page's other facts."""
        keys, rare = columns_for(rows)
        if rare:
            warn(f"{name}: {len(rare)} rare keys share the column {RARE}, as JSON.")
        shared = [RARE] if rare else []

        def cells() -> Iterator[list[object]]:
            for page, data in rows():
                rest = [{key: data[key] for key in data if key in rare} or None] if rare else []
                yield [url_of(page["url"]), *map(data.get, keys), *rest, *map(page.get, last)]

        yours = (f"data.{key}" if key in [first, *shared, *last] else key for key in keys)
        return Table([first, *yours, *shared, *last], cells)


def columns_for(rows: Rows) -> tuple[list[str], set[str]]:
    """Return the keys that get a column, in the order in which they came, and the others."""
    counts, total = Counter[str](), 0
    for row in rows():
        counts.update(row.data.keys())
        total += bool(row.data)
    rare = {key for key, count in counts.most_common()[MAX_COLUMNS:] if 2 * count < total}
    return [key for key in counts if key not in rare], rare


def value_of(row: Row, field: str) -> str:
    """Return a field's value as text, so that 7 and "7" are one. It is "" if there is none."""
    value = row.data.get(field)
    return "" if value in (None, [], {}) else str(value).strip()


def has_field(rows: Rows, field: str) -> bool:
    return any(value_of(row, field) for row in rows())


def content_of(row: Row) -> int:
    return hash(json.dumps(row.data, sort_keys=True))


def count_repeats(rows: Rows) -> int:
    contents = Counter(map(content_of, rows()))
    return contents.total() - len(contents)


def repeating(count: int, link: str = "") -> str:
    return f"1 row{link} repeats" if count == 1 else f"{count} rows{link} repeat"


def without_repeats(name: str, rows: Rows, field: str) -> Rows:
    """Keep the first row for each value, and each row that has none. Say what is left out."""
    kept: dict[str, int] = {}
    repeats, different = set[int](), 0
    for number, row in enumerate(rows()):
        if (value := value_of(row, field)) in kept:
            repeats.add(number)
            different += kept[value] != content_of(row)
        elif value:
            kept[value] = content_of(row)
    if repeats:
        rest = (
            f" {different} of them differ in another field: see pages.jsonl." if different else ""
        )
        warn(f"{name}: left out {repeating(len(repeats), ' that')} an earlier row's {field}.{rest}")
    return lambda: (row for number, row in enumerate(rows()) if number not in repeats)
