"""Reads a list of URLs: one a line, or a column of a CSV file as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

Rows = list[tuple[int, list[str]]]  # each with its line's number
CLEARLY_A_URL = re.compile(r"https?://|/|www\.|[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?/", re.IGNORECASE)
HEADING = re.compile(
    r"(old |original |full |landing |top )?(url|uri|address|page|path|link|loc)s?( url| path)?",
    re.IGNORECASE,
)


def entries_in(text: str, is_csv: bool) -> Iterator[tuple[int, str]]:
    """Yield each entry with its line's number. Only blank lines, comments and headings are not."""
    rows = table_in(text, is_csv) or [
        (number, [unquoted(line.strip())])
        for number, line in enumerate(io.StringIO(text, newline=None), 1)
    ]
    column, is_first = url_column(rows), True
    for number, cells in rows:
        entry = cells[column] if column < len(cells) else ""
        if not any(cells) or (cells[0].startswith(("#", "sep=")) and not is_url(entry)):
            continue
        heads_a_table = is_first and len(cells) > 1 and not re.search("[/.]", "".join(cells))
        is_first = False
        if not (heads_a_table or HEADING.fullmatch(entry)):
            yield number, entry or " ".join(cells).strip()


def with_scheme(entry: str, start_url: str) -> str:
    """Return an entry as an href, or "" if it is neither a URL nor a path."""
    scheme, _, host, _ = start_url.split("/", 3)
    if entry.lower().startswith(("http://", "https://", "/")):
        return entry
    if is_url(entry) or entry.lower().partition("/")[0] == host:
        return f"{scheme}//{entry}"
    is_relative_path = re.fullmatch(r"[^\s:@]*(/|\.[A-Za-z]\w*)[^\s@]*", entry)
    return entry if is_relative_path and not re.fullmatch(r"[\d/]+|#?n/a", entry.lower()) else ""


def is_url(cell: str) -> bool:
    return bool(CLEARLY_A_URL.match(cell))


def table_in(text: str, is_csv: bool) -> Rows:
    """Return the rows if the text has columns. A URL may itself hold commas and semicolons."""
    without_header: Rows = []
    for delimiter in "\t;,":
        rows = split(text, delimiter) if delimiter in text else []
        with_url = [(number, cells) for number, cells in rows if any(map(is_url, cells))]
        wide = [cells for _, cells in with_url if len(cells) > 1]
        if len(wide) * 2 <= len(with_url):
            continue
        above = (cells for number, cells in rows if number < with_url[0][0] and cells)
        if any(len(cells) > 1 and not cells[0].startswith("#") for cells in above):
            return rows
        # With no header, each line could be one URL. Unless something says that it is not.
        has_cells = any(not is_url(cells[0]) or is_url(cells[1]) for cells in wide)
        if len(wide) == len(with_url) and (is_csv or has_cells or delimiter == "\t"):
            without_header = without_header or rows
    return without_header


def split(text: str, delimiter: str) -> Rows:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows: Rows = []
    try:
        first_line = 1
        for cells in reader:
            rows.append((first_line, cells))
            first_line = reader.line_num + 1
    except csv.Error:  # a stray quote must not swallow the lines after it
        lines = enumerate(io.StringIO(text, newline=None), 1)
        rows = [(number, line.split(delimiter)) for number, line in lines]
    return [(number, [unquoted(cell.strip()) for cell in cells]) for number, cells in rows]


def url_column(rows: Rows) -> int:
    """Return the first column with URLs that is headed as such, or else the one with the most."""
    counts = Counter(at for _, cells in rows for at, cell in enumerate(cells) if is_url(cell))
    headed = (
        at for _, cells in rows[:9] for at, cell in enumerate(cells) if HEADING.fullmatch(cell)
    )
    fullest = min(counts, key=lambda at: (-counts[at], at), default=0)
    return next((at for at in headed if counts[at] or not counts), fullest)


def unquoted(cell: str) -> str:
    return (
        cell[1:-1].replace('""', '"').strip()
        if len(cell) > 1 and cell[0] == cell[-1] == '"'
        else cell
    )
