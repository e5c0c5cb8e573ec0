"""Where each URL that redirected has ended, and where a list has expected it to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from addons._lib.migration import EXPECTED, way_of
from crawlparts.urls import url_of

if TYPE_CHECKING:
    from addons import Store

REDIRECT_COLUMNS = ["url", "status", "final_url", "final_status", "hops", "expected"]


def redirect_rows(store: Store) -> Iterator[tuple[object, ...]]:
    """The final status is None if that URL was not requested, or gave no answer."""
    expected = dict(store.findings(EXPECTED))
    for page in store.pages("url, status, hops", "true" if expected else "hops != '[]'"):
        url, wanted = page["url"], expected.get(page["url"], "")
        if page["hops"] or wanted:
            hops, end, final_status = way_of(url, store.page)
            status = hops[0][1] if hops else page["status"]
            yield url_of(url), status, url_of(end), final_status, len(hops), wanted
