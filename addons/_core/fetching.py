"""Wraps a fetcher in what add-ons do around a request: prepare, answer, pace and retry."""

import asyncio
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import crawl
from addons import Page, Postpone
from addons._core.pacing import Step, carry_out, note_timing
from addons._core.run import Run


def steps(run: Run, page: Page) -> Iterator[Step]:
    """Yield the steps that settle a page, or take it through one redirect."""
    url, hops, pause = page.url, len(page.hops), 0.0
    yield from run.hooks.slow_work("prepare", url)
    if run.hooks.users["prepare"] and run.rejection(url, page.depth):
        return
    while not is_answered_by_addon(run, page):
        yield from run.pacer.request(page, pause)
        if crawl.HAS_BROWSER and page.outcome and len(page.hops) > hops:  # Chrome followed them
            run.pacer.count(len(page.hops) - hops - (not run.is_internal(page.url)))
        if not (page.outcome and (pauses := run.hooks.ask("retry", page))):
            break
        pause = max(pauses)
        page.reset(hops)
    yield from run.hooks.slow_work("after_answer", page)
    if page.outcome and page.url != url and run.is_internal(page.url):
        yield from run.hooks.slow_work("prepare", page.url)  # Chrome went there by itself


def is_answered_by_addon(run: Run, page: Page) -> bool:
    """Offer the request to the add-ons. If one answers it, read that answer."""
    url = page.url
    if not run.hooks.offer(page):
        if page.request_headers and crawl.HAS_BROWSER:
            sys.exit("An add-on set page.request_headers, which Chrome would send to every host.")
        return False
    note_timing(page, url, time.time(), 0)
    try:
        if not page.outcome:
            crawl.read(page)
    except ValueError as error:
        page.end("error", crawl.describe(error), "unreadable")
    return True


class PacedFetcher:
    """Stands in for the run's fetcher in the engines that block."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def __getattr__(self, name: str) -> Any:
        return getattr(self.run.fetcher, name)  # an edited engine may use more of it

    def fetch(self, page: Page) -> Any:
        try:
            carry_out(steps(self.run, page), partial(self.run.fetcher.fetch, page))
        except Postpone as reason:
            page.end("pending", str(reason))

    def close(self) -> None:
        self.run.end_requests()
        self.run.fetcher.close()


class AsyncPacedFetcher(PacedFetcher):
    """Stands in for it in asyncio."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.threads = ThreadPoolExecutor(run.workers)  # asyncio's own must stay free for DNS

    async def fetch(self, page: Page) -> None:
        try:
            for step in steps(self.run, page):
                if step is None:
                    await self.run.fetcher.fetch(page)
                elif callable(step):
                    await asyncio.wrap_future(self.threads.submit(step))
                else:
                    await asyncio.sleep(step)
        except Postpone as reason:
            page.end("pending", str(reason))

    def close(self) -> None:
        super().close()
        self.threads.shutdown(wait=False)


def paced(run: Run) -> PacedFetcher:
    return AsyncPacedFetcher(run) if crawl.IS_ASYNC else PacedFetcher(run)
