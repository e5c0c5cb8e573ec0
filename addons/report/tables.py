"""What the report takes from other add-ons' tables."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from addons.report.text import natural, printable, shortened

if TYPE_CHECKING:
    from addons import Store, Table


@dataclass
class Changes:
    has_basis: bool  # whether there was a last crawl
    caveats: list[str]
    urls: dict[str, list[str]]  # by their change
    values: list[list[str]]  # each one's URL, item, field, before and after

    @property
    def total(self) -> int:
        return sum(map(len, self.urls.values()))


@dataclass
class Kind:
    """All that an audit has found of one kind."""

    name: str
    why: str  # it matters
    cases: list[tuple[str, str]]  # each one's URL and detail


def unchecked_urls(store: Store, table: Table | None) -> list[tuple[str, str, str]]:
    """Return each URL that was never requested, with the reason and a page that links to it."""
    rows = (map(str, row) for row in table.rows()) if table else []
    found = {url: (url, reason, source) for url, reason, source in rows}
    for kind in "rejected", "pending":
        found |= {
            u["url"]: (u["url"], u["reason"] or kind, u["referrer"]) for u in store.urls(kind)
        }
    return [found[url] for url in sorted(found, key=natural)]


def changes_in(tables: dict[str, Table]) -> Changes | None:
    if not (table := tables.get("changes")):
        return None
    urls = defaultdict(list)
    for url, change in (map(str, row) for row in table.rows()):
        urls[change].append(url)
    values = tables["data_changes"].rows() if "data_changes" in tables else []
    return Changes(
        table.has_basis(),
        list(map(printable, table.caveats())),
        {change: sorted(urls[change], key=natural) for change in sorted(urls)},
        [[str(url), *map(as_cell, cells)] for url, *cells in values],
    )


def audit_in(tables: dict[str, Table]) -> list[Kind] | None:
    """Return the kinds that were found, in the legend's order."""
    if not (table := tables.get("audit")):
        return None
    kinds = {name: Kind(name, why, []) for name, why in table.legend.items()}
    for url, name, detail in sorted(table.rows(), key=lambda row: natural(str(row[0]))):
        kind = kinds.setdefault(str(name), Kind(str(name), "", []))
        kind.cases.append((str(url), printable(str(detail or ""))))
    return [kind for kind in kinds.values() if kind.cases]


def as_cell(value: object) -> str:
    is_nested = isinstance(value, list | dict)
    return shortened(json.dumps(value, ensure_ascii=False) if is_nested else str(value))
