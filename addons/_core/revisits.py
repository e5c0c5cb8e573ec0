"""Fetches finished pages again, for their links alone. They get no scrape and no line."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from typing import TYPE_CHECKING

import crawl
from addons import Page

if TYPE_CHECKING:
    from addons._core.run import Run


def claim_revisits(run: Run) -> Iterator[Page]:
    if run.taken == run.options.max_pages:
        return
    while run.revisits and len(run.running) < run.workers:
        url = next(iter(run.revisits))
        run.running[url] = depth = run.revisits.pop(url)
        reader = copy(run.reader)
        reader.scrapers, reader.scrape = [], lambda page: None
        yield Page(url, depth, reader=reader)


def record_revisit(run: Run, page: Page) -> None:
    url = page.first_url
    del run.running[url]
    if page.outcome in ("pending", "error") and page.url == url:  # it stays in the store
        crawl.warn(f"Warning: cannot read the links of {url} again: {page.note}")
        return
    links = [*map(run.rewrite, page.links)] if page.url == url else [page.url]
    for link in links:
        run.consider(link, page.depth + 1, url)
    if run.store:
        run.store.add_links(url, links)
        run.store.remove("revisits", url)
