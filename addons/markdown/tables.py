"""Rewrites the tables that a Markdown table cannot hold as they are."""

import copy
import html
from typing import Any

from turbohtml import Element

from addons.markdown.elements import HEADINGS, children, free_from_marks
from addons.markdown.writing import as_verbatim

PAGE_PARTS = f"table, {HEADINGS}"
BLOCKS = f"pre, {PAGE_PARTS}"  # a Markdown cell is a single line
MAX_GROWTH = 20  # how many times its own length a table may gain by repeating merged cells
Grid = list[list[Any]]  # the cell in each slot, or None. A merged cell is in each of its slots.


def simplify_tables(content: Any) -> None:
    for table in list(content.iter_elements("table")):
        groups = [group for tag in ("thead", "tbody", "tfoot") for group in children(table, tag)]
        rows = [row for group in groups for row in children(group, "tr")]
        free_from_marks(table)
        if table.attr("role") in ("presentation", "none") or table.closest(f"pre, {HEADINGS}"):
            dissolve(table, groups, rows)
        elif table.select_one(BLOCKS):
            if holds_data(table, rows):
                write_tags(table, rows)
            dissolve(table, groups, rows)
        elif table.select_one("[colspan], [rowspan], tfoot") or is_ragged(rows):
            if grid := grid_of(table, rows):
                fill(rows, grid)
                table.extend(groups)  # old HTML has the foot before the body
            else:
                write_tags(table, rows)
                dissolve(table, groups, rows)


def holds_data(table: Any, rows: list[Any]) -> bool:
    """Return whether a table with blocks in its cells does more than lay the page out."""
    if len(rows) == 2 and sum(len(children(row, "td", "th")) for row in rows) == 2:
        return False  # code under its title
    has_header = any(row.parent.tag == "thead" or children(row, "th") for row in rows)
    return has_header or (len(rows) > 1 and not table.select_one(PAGE_PARTS))


def is_ragged(rows: list[Any]) -> bool:
    return len({len(children(row, "td", "th")) for row in rows}) > 1


def span(value: str | None, rest: int) -> int:
    """Read a colspan or a rowspan. Zero stands for all the rest."""
    return (int(value[:9]) or rest) if value and (value := value.strip()).isdecimal() else 1


def grid_of(table: Any, rows: list[Any]) -> Grid:
    """Return a table's grid, or none if that would be far larger."""
    slots: list[dict[int, Any]] = [{} for _ in rows]
    room = MAX_GROWTH * len(table.html)
    for top, row in enumerate(rows):
        left = 0
        for cell in children(row, "td", "th"):
            while left in slots[top]:
                left += 1
            wide = span(cell.attr("colspan"), 1)
            high = min(span(cell.attr("rowspan"), len(rows)), len(rows) - top)
            slots[top][left] = cell
            if wide * high == 1:
                continue
            if (room := room - wide * high * (len(cell.inner_html) + 1)) < 0:
                return []
            for below in range(top, top + high):
                if rows[below].parent == row.parent:  # a cell ends with its group of rows
                    slots[below] |= dict.fromkeys(range(left, left + wide), cell)
    width = max((max(row, default=-1) + 1 for row in slots), default=0)
    return [list(map(row.get, range(width))) for row in slots] if width * len(rows) < room else []


def fill(rows: list[Any], grid: Grid) -> None:
    """Give each slot a cell of its own. Only a header is repeated sideways."""
    for row, cells in zip(rows, grid, strict=True):
        row.clear()
        for column, cell in enumerate(cells):
            if cell is None or (column and cell is cells[column - 1] and cell.tag == "td"):
                row.append(Element("td"))
            else:
                cell.attrs.clear()
                row.append(cell if cell.parent is None else copy.deepcopy(cell))


def write_tags(table: Any, rows: list[Any]) -> None:
    """Put a table's bare tags around the Markdown of its cells, in which code keeps its lines."""
    tags = "<table>"
    for row in rows:
        tags += "<tr>"
        for cell in children(row, "td", "th"):
            spans = {name: span(cell.attr(name), 0) for name in ("colspan", "rowspan")}
            attributes = "".join(f' {name}="{size}"' for name, size in spans.items() if size != 1)
            tags += f"<{cell.tag}{attributes}>"
            if cell.select_one("*"):
                cell.insert(0, as_verbatim(tags, is_block=True))
                tags = ""
            else:
                tags += as_html(cell.text)
                cell.clear()
            tags += f"</{cell.tag}>"
        tags += "</tr>"
    table.insert_after(as_verbatim(f"{tags}</table>", is_block=True))


def as_html(text: str) -> str:
    """Escape a cell's text so that it is neither HTML nor, in any context, code or a link."""
    escaped = html.escape(" ".join(text.split()), quote=False)
    return escaped.replace("`", "&#96;").replace("](", "]&#40;")


def dissolve(table: Any, groups: list[Any], rows: list[Any]) -> None:
    """Leave the content of each cell in the table's place, one after another."""
    table.extend(groups)
    cells = [cell for row in rows for cell in children(row, "td", "th")]
    for cell in [*children(table, "caption"), *cells]:
        cell.wrap_children(Element("div"))
        cell.unwrap()
    for element in [*rows, *groups, table]:
        element.unwrap()
