"""Wraps `fetch` in the waits that add-ons ask for.

The policy is written once, as generators that make no request and never sleep. They yield steps:
seconds to wait, slow work to run, or None for the request itself. Two drivers carry them out, one
blocking and one for asyncio.
"""

from __future__ import annotations

import asyncio
import inspect
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import crawl
from addons import Page, Postpone
from addons._hooks import fail

if TYPE_CHECKING:
    from addons._run import Run

Step = float | Callable[[], object] | None
Timings = dict[str, tuple[float, float]]  # URL: when it was asked for, and how long that took
LONGEST_NAP = 0.25  # so that a waiting worker soon notices a stop


@dataclass
class Line:
    """The requests that wait for one host."""

    waiting: list[object] = field(default_factory=list)
    in_flight: int = 0
    last_answer: float = float("-inf")


class Pacer:
    def __init__(self, run: Run) -> None:
        self.run, self.hooks = run, run.hooks
        self.lines: dict[str, Line] = defaultdict(Line)
        self.timings: dict[str, Timings] = defaultdict(dict)  # for each page in flight
        self.threads = ThreadPoolExecutor(run.workers)  # asyncio's own must stay free for DNS

    # ---- The policy ----

    def steps(self, page: Page) -> Iterator[Step]:
        url, hops = page.url, page.hops.copy()
        yield from self.prepare(url)
        if self.hooks.users["prepare"] and self.run.objection(url, page.depth):
            return
        pause = 0.0
        while True:
            yield from self.request(page, pause, self.timings[page.first_url])
            if not (page.outcome and (pauses := self.hooks.ask("retry", page))):
                break
            pause = max(pauses)
            page.__dict__ = vars(Page(url, page.depth, page.referrer, hops.copy()))  # as new
        if page.outcome and page.url != url and self.run.is_internal(page.url):
            yield from self.prepare(page.url)  # Chrome went there by itself

    def prepare(self, url: str) -> Iterator[Step]:
        for name, prepare in self.hooks.users["prepare"]:
            if work := self.hooks.call(name, prepare, url):
                yield partial(do_work, name, work)

    def request(self, page: Page, pause: float, timings: Timings) -> Iterator[Step]:
        """Wait for the page's turn, and make one request."""
        url, hops, line = page.url, len(page.hops), self.lines[crawl.host_of(page.url)]
        earliest = time.monotonic() + pause
        while not self.run.stopped and (wait := earliest - time.monotonic()) > 0:
            yield min(wait, LONGEST_NAP)
        line.waiting.append(ticket := object())
        try:
            while (wait := self.take_turn(page, line, ticket)) > 0:
                yield min(wait, LONGEST_NAP)
        finally:
            line.waiting.remove(ticket)
        clock, began = time.time(), time.monotonic()
        yield None
        timings[url] = clock, time.monotonic() - began
        with self.hooks.lock:
            line.in_flight -= 1
            line.last_answer = time.monotonic()
            if self.run.has_chrome and len(page.hops) > hops:  # the redirects that Chrome followed
                self.run.requests += len(page.hops) - hops - (not self.run.is_internal(page.url))
            # A page that a redirect has moved on no longer shows the answer.
            answer = page if page.outcome else Page(url, status=page.hops[-1][1])
            self.hooks.ask("answered", answer)

    def take_turn(self, page: Page, line: Line, ticket: object) -> float:
        """Return how long to wait before asking again, or else count the request as made."""
        with self.hooks.lock:
            if reasons := [reason for reason in self.hooks.ask("enough") if reason]:
                self.run.stop(min(reasons))
            if self.run.stopped:
                raise Postpone(self.run.stopped)
            wait: float = max(self.hooks.ask("hold", page), default=0)
            # A paced host gets one request at a time. Gaps between sendings would not do:
            # requests that leave far apart can still arrive together.
            if gap := max(self.hooks.ask("delay", page), default=0):
                ahead = line.in_flight + line.waiting.index(ticket)
                due = (
                    max(gap * ahead, 0.002) if ahead else line.last_answer + gap - time.monotonic()
                )
                wait = max(wait, due)
            if wait <= 0:
                line.in_flight += 1
                self.run.requests += 1
            return wait

    # ---- The drivers ----

    def wrap(self, fetcher: Any) -> None:
        driver = self.fetch_async if inspect.iscoroutinefunction(fetcher.fetch) else self.fetch
        fetcher.fetch = partial(driver, fetcher.fetch)

    def fetch(self, fetch: Callable[[Page], None], page: Page) -> None:
        try:
            carry_out(self.steps(page), partial(fetch, page))
        except Postpone as reason:
            page.end("pending", str(reason))

    async def fetch_async(self, fetch: Callable[[Page], Awaitable[None]], page: Page) -> None:
        try:
            for step in self.steps(page):
                if step is None:
                    await fetch(page)
                elif callable(step):
                    await asyncio.wrap_future(self.threads.submit(step))
                else:
                    await asyncio.sleep(step)
        except Postpone as reason:
            page.end("pending", str(reason))

    def prepare_now(self, url: str) -> None:
        carry_out(self.prepare(url), lambda: None)


def carry_out(steps: Iterator[Step], fetch: Callable[[], None]) -> None:
    for step in steps:
        if step is None:
            fetch()
        elif callable(step):
            step()
        else:
            time.sleep(step)


def do_work(name: str, work: Callable[[], object]) -> None:
    try:
        work()
    except Postpone:
        raise
    except Exception as error:
        fail(name, error)
