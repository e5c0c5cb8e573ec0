"""Turns a table's values into the cells of a CSV file or a sheet, and says when some were cut."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from addons import Table
from addons._lib.cells import MAX_CELL, cut_mark, for_spreadsheets, is_harmless, shortened
from addons.export.ownership import SCRAPED, WORKBOOK
from crawlparts.console import CONTROLS, READABLE_JSON, spelled_out, warn

BATCH = 20  # rows that are looked at together


def csv_rows(name: str, table: Table, is_raw: bool) -> Iterator[Sequence[object]]:
    if is_raw:
        return plain_rows(table)
    return fitted_rows(f"{name}.csv", table, for_spreadsheets, whole_in(name))


def sheet_rows(name: str, table: Table) -> Iterator[Sequence[object]]:
    return fitted_rows(f"{WORKBOOK}, sheet {name}", table, shortened, whole_in(name))


def whole_in(name: str) -> str:
    return "pages.jsonl" if f"{name}.csv" in SCRAPED else f"{name}.csv with --raw-csv"


def fitted_rows(
    title: str, table: Table, fit: Callable[[str, str], str], whole: str
) -> Iterator[Sequence[object]]:
    mark, count = cut_mark(whole), 0
    rows = chain([table.columns], table.rows())
    while batch := list(islice(rows, BATCH)):
        if is_harmless(chain.from_iterable(batch)):  # as are the links, which may be millions
            yield from batch
            continue
        for row in batch:
            cells = [*map(plain, row)]
            if not is_harmless(cell for cell in cells if isinstance(cell, str)):
                cells = [fit(cell, whole) if isinstance(cell, str) else cell for cell in cells]
                count += sum(isinstance(cell, str) and cell.endswith(mark) for cell in cells)
            yield cells
    if count:
        cells_were = "1 cell was" if count == 1 else f"{count} cells were"
        warn(f"{title}: {cells_were} cut at {MAX_CELL:,} characters. The whole text is in {whole}.")


def plain_rows(table: Table) -> Iterator[Sequence[object]]:
    """Yield the header, and then the rows."""
    return ([*map(plain, row)] for row in chain([table.columns], table.rows()))


def plain(value: object) -> object:
    if isinstance(value, list | dict):
        return as_json(value)
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value  # readers stop at NUL


def as_json(value: object) -> str:
    """Return JSON with readable text, but nothing that a reader could take for a line's end."""
    text = READABLE_JSON.encode(value)
    return text if text.isprintable() else CONTROLS.sub(spelled_out, text)
