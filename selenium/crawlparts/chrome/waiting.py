"""Decides how long to wait for a page's timers and requests."""

import re
import time
from collections import Counter
from contextlib import AbstractContextManager
from threading import Lock
from urllib.parse import urlsplit

from ..page import Page
from .traffic import Asked, Traffic
from .window import is_busy, kept_fresh

GRACE = 0.3  # seconds for a request that has hung before, in case it is quick this time


class Patience:
    """What a run has learned about requests that never end. Several threads may use it at once."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.endless: set[Asked] = set()
        self.strikes = Counter[str]()  # for each endpoint, on how many pages in a row it has hung
        self.lock = Lock()

    def wait_for(self, page: Page, timer_seconds: float) -> "Wait":
        return Wait(page, self, timer_seconds)

    def expects(self, asked: Asked) -> bool:
        """One product's price may hang while others come. If two do, the endpoint is at fault."""
        return asked not in self.endless and self.strikes[endpoint_of(asked)] < 2

    def learn(self, answered: set[Asked], hung: set[Asked]) -> None:
        with self.lock:
            waited_out = set(filter(self.expects, hung))
            self.endless = (self.endless - answered) | waited_out
            self.strikes.update(set(map(endpoint_of, waited_out)))
            for endpoint in set(map(endpoint_of, answered)) - set(map(endpoint_of, hung)):
                del self.strikes[endpoint]


class Wait:
    """Waits for one page: after its load, and after scrape() has used the browser."""

    def __init__(self, page: Page, patience: Patience, timer_seconds: float) -> None:
        self.page, self.patience, self.timer_seconds = page, patience, timer_seconds

    def settle(self, traffic: Traffic) -> None:
        """Wait until the page is at rest. If one of its requests is still open, note that."""
        started, for_timers = time.monotonic(), self.timer_seconds
        traffic.update()
        while True:
            now, open_before = time.monotonic(), len(traffic.awaited)
            is_active = is_busy(traffic.driver) | traffic.update() | traffic.is_about_to_refresh()
            is_active |= len(traffic.awaited) < open_before  # the page has an answer to handle
            is_active |= bool(traffic.awaited) and now - started < GRACE
            is_loading = any(map(self.patience.expects, unanswered(traffic)))
            if is_loading and now - started > self.patience.timeout:
                break
            if not is_loading and not (is_active and for_timers > 0):
                break
            time.sleep(max(0.02, (now - started) / 20))  # each look costs Chrome some work
            if not is_loading:  # a timer may follow a slow answer, so it has time of its own
                for_timers -= time.monotonic() - now
        if for_timers <= 0:  # it never rests, as with a clock
            self.timer_seconds = min(self.timer_seconds, GRACE)
        self.patience.learn(traffic.answered, hung := unanswered(traffic))
        if hung:
            url = min(asked.url for asked in hung).partition("?")[0]  # a query may hold a secret
            self.page.note = f"unfinished: still waiting for {url[:200]}"

    def after_each_click(self) -> AbstractContextManager[None]:
        """Within this block, the page settles and is copied anew when scrape() has used Chrome."""
        return kept_fresh(self.page, lambda: self.settle(Traffic(self.page.driver)))


def unanswered(traffic: Traffic) -> set[Asked]:
    """Return the page's own open requests. One that repeats an answered one is only polling."""
    return {asked for asked in traffic.awaited.values() if asked.is_own} - traffic.answered


def endpoint_of(asked: Asked) -> str:
    """Return a request's URL without its query, and without the ids in its path."""
    url = urlsplit(asked.url)
    return url.netloc + "/".join("*" if re.search(r"\d", n) else n for n in url.path.split("/"))
