"""Puts the survey's questions to the servers. Each host has a lane, so none holds up another."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any

import crawl
from addons import Postpone
from addons.check.asking import Asker
from addons.check.survey import Question, Survey

if TYPE_CHECKING:
    from addons import Run

MAX_HOSTS = 64  # that are asked at one time


class Lanes:
    def __init__(self, run: Run, survey: Survey, asker: Asker) -> None:
        self.run, self.survey, self.asker = run, survey, asker
        self.lanes: dict[str, deque[str]] = defaultdict(deque)  # by host: the URLs to ask for
        self.questions: dict[str, list[Question]] = {}  # by URL: those that its answer will settle
        self.running: dict[Future[Any], str] = {}
        self.busy: Counter[str] = Counter()  # by host
        self.pool = ThreadPoolExecutor(MAX_HOSTS + run.workers)

    def work(self) -> None:
        """Threads make the requests. Only this one changes the survey and the store."""
        for link in self.survey.fragments:
            self.advance(link)
        if self.questions and not self.run.quiet:
            crawl.warn(f"URLs to check: {len(self.questions)}")
        try:
            for host in list(self.lanes):
                self.fill(host)
            while self.running:
                # Windows notices Ctrl-C only between waits, hence the timeout.
                for future in wait(self.running, timeout=1, return_when=FIRST_COMPLETED).done:
                    self.settle(self.running.pop(future), future)
        finally:
            self.pool.shutdown(wait=False, cancel_futures=True)

    def advance(self, link: str) -> str:
        """Queue the next question about a link. Return the host that it is for, or ""."""
        if not (question := self.survey.question(link)):
            return ""
        host = crawl.host_of(question.url)
        if question.url not in self.questions:
            # A GET goes first, since its answer may spare the HEAD of a URL that it leads to.
            lane = self.lanes[host]
            (lane.appendleft if question.method == "GET" else lane.append)(question.url)
        self.questions.setdefault(question.url, []).append(question)
        return host

    def fill(self, host: str) -> None:
        lane = self.lanes[host]
        while lane and self.busy[host] < (self.run.workers if self.run.is_internal(lane[0]) else 1):
            questions = self.questions[url := lane.popleft()]
            method = "GET" if any(one.method == "GET" for one in questions) else "HEAD"
            for_anchors = any(one.for_anchors for one in questions)
            self.running[self.pool.submit(self.asker.ask, url, method, for_anchors)] = url
            self.busy[host] += 1

    def settle(self, url: str, future: Future[Any]) -> None:
        try:
            with self.run.transaction():
                self.survey.learn(url, *future.result())
        except Postpone as reason:
            self.survey.excuses[url] = str(reason)
        self.busy[crawl.host_of(url)] -= 1
        hosts = {self.advance(question.link) for question in self.questions.pop(url)}
        for host in hosts - {""} | {crawl.host_of(url)}:
            self.fill(host)
