"""Gets the answer for one URL: by HEAD if that will do, and again if a failure may pass."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import crawl
from addons import Download, Page, Postpone
from addons._lib.redirects import location_of
from addons._lib.retrying import NO_CONNECTION, RetryPolicy, retry_after
from addons._lib.text import decode
from addons._lib.url_parts import origin_of
from addons.check.addresses import is_off_limits
from addons.check.answers import Answer
from addons.check.markup import anchors_of

if TYPE_CHECKING:
    from addons import Client, Run

MAX_WAIT = 60  # seconds; a host that asks for longer is left alone
MAX_STALLS = 5  # after so many URLs in a row that get no answer, or a 429, so is that host
RETRIES = RetryPolicy(faults=["dropped"], statuses={408, 429, *range(500, 600)}, max_wait=MAX_WAIT)
MAX_PAGE_BYTES = 32 * 2**20
ACCEPT = {"Accept": "text/html,*/*;q=0.8"}  # some sites answer 404 unless HTML is asked for


@dataclass
class Probe(Download):
    method: str = "GET"
    is_foreign: bool = False
    is_read: bool = False


class Asker:
    """Several threads may use it at once."""

    def __init__(self, run: Run, client: Client) -> None:
        self.run, self.client = run, client
        self.not_before: dict[str, float] = {}  # by host, as Retry-After asks
        self.stalls: Counter[str] = Counter()  # by host
        self.reached: set[str] = set()  # the origins that have answered
        self.failures: dict[str, list[Answer]] = defaultdict(list)  # to connect, by origin

    def ask(self, url: str, method: str, for_anchors: bool) -> tuple[Answer, list[str] | None]:
        """Return the answer and any anchors. Raise Postpone if a rule or a limit forbids it."""
        if reason := self.objection(url):
            return Answer(fault="not requested", note=f"not requested: {reason}"), None
        failures = self.failures[origin := origin_of(url)]
        if len(failures) >= MAX_STALLS and origin not in self.reached:
            return failures[-1], None  # with no connection, the path makes no difference
        probe = self.persist(url, method, for_anchors)
        self.keep_score(url, answer := answer_of(probe))
        if probe.status >= 500 and self.must_wait_long(url):
            answer.fault = "postponed"  # a failure that names its end is not known to last
        if not probe.is_read or probe.too_large or probe.fault:
            return answer, None
        return answer, anchors_of(Page(url, html=decode(probe.body, probe.content_type)))

    def persist(self, url: str, method: str, for_anchors: bool) -> Probe:
        probe, tries = self.request(url, method, for_anchors), 1
        if method == "HEAD" and answer_of(probe).verdict and not self.must_wait_long(url):
            probe = self.request(url, "GET", for_anchors)  # many servers get HEAD wrong
        while (pause := RETRIES.pause(probe, tries)) and not self.must_wait_long(url):
            probe, tries = self.request(url, "GET", for_anchors, pause), tries + 1
        return probe

    def keep_score(self, url: str, answer: Answer) -> None:
        host, origin = crawl.host_of(url), origin_of(url)
        if answer.status:
            self.reached.add(origin)
        if answer.fault in (*NO_CONNECTION, "tls") and origin not in self.reached:
            self.failures[origin].append(answer)
        elif answer.status == 429 or answer.fault in ("timeout", "unreachable"):
            self.stalls[host] += 1
        else:
            self.stalls[host] = 0

    def objection(self, url: str) -> str:
        if self.run.is_internal(url):
            self.run.prepare(url)
            if rule := self.run.rejection(url, 1):
                raise Postpone(rule)
        elif is_off_limits(url, self.run.options.start_url):
            return "a private address"
        if self.must_wait_long(url):
            return f"its host asks for a wait of over {MAX_WAIT} s"
        if self.stalls[crawl.host_of(url)] >= MAX_STALLS:
            return f"its host timed out or answered 429 for {MAX_STALLS} URLs in a row"
        return ""

    def wait_for(self, url: str) -> float:
        return self.not_before.get(crawl.host_of(url), float("-inf")) - self.run.clock()

    def must_wait_long(self, url: str) -> bool:
        return self.wait_for(url) > MAX_WAIT

    def request(self, url: str, method: str, for_anchors: bool, pause: float = 0) -> Probe:
        def receive(file: Download, chunks: Iterator[bytes]) -> None:
            if method == "HEAD":
                list(chunks)  # there are none, but the connection is kept only if it is read out
            elif for_anchors and has_anchors(file):
                self.client.keep_body(file, chunks, MAX_PAGE_BYTES)
                probe.is_read = True

        is_foreign = not self.run.is_internal(url)
        probe = Probe(url, request_headers=ACCEPT, method=method, is_foreign=is_foreign)
        pause = max(pause, self.wait_for(url))
        self.client.request(probe, receive, method=method, pause=pause, anonymous=is_foreign)
        if (seconds := retry_after(probe)) > max(self.wait_for(url), 0):
            self.not_before[crawl.host_of(url)] = self.run.clock() + seconds
        return probe


def has_anchors(file: Download) -> bool:
    return 200 <= file.status < 300 and "html" in file.content_type.lower()


def answer_of(probe: Probe) -> Answer:
    if not (location := location_of(probe)):
        is_unread = has_anchors(probe) and not probe.is_read
        return Answer(probe.status, probe.fault, probe.note, is_partial=is_unread)
    if not (target := probe.redirect_target):
        return Answer(200)  # it hands over to another program, as with mailto:
    return Answer(
        probe.status,
        target=target,
        names_fragment="#" in location,
        sets_cookie="set-cookie" in probe.headers,
        is_partial=probe.method == "HEAD",
    )
