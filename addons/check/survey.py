"""Joins the links to the answers: what is still to be asked, and what is wrong. It asks nothing.

Answers are kept for single URLs, and a link is judged by its trail through them. So a URL is
requested once, however many links and redirects lead to it.
"""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import crawl
from addons._lib.retrying import NO_CONNECTION
from addons.check.answers import Answer
from addons.check.markup import is_met, normal_fragment
from addons.check.notes import Notes

if TYPE_CHECKING:
    from addons import Run

MAX_REDIRECTS = 20  # as in browsers
OFFLINE = NO_NETWORK, TOLD_OFFLINE = "no other host answers, so we seem to be offline", "--offline"


class Question(NamedTuple):
    link: str
    url: str  # the one on the link's trail that must be requested
    method: str
    for_anchors: bool


@dataclass
class Finding:
    url: str
    verdict: str  # "broken", "unverified" or "unchecked"
    reason: str
    sources: list[str] = field(default_factory=list)


class Survey:
    def __init__(self, run: Run, notes: Notes, args: Namespace) -> None:
        self.run, self.notes, self.args = run, notes, args
        self.crawled = notes.crawls_answers()
        self.answers = notes.own_answers() | self.crawled
        self.embedded = notes.embedded()
        self.starting_points = notes.starting_points()
        self.excuses: dict[str, str] = {}  # why a URL could not be requested in this run
        self.fragments: dict[str, set[str]] = defaultdict(set)  # for each link
        self.pages_read = 0
        for _, links in notes.links():
            self.pages_read += 1
            for url, fragments in links.items():
                self.fragments[url].update(fragments)
        for url in self.fragments.keys() & self.starting_points:
            del self.starting_points[url]
        self.fragments |= {url: {""} for url in self.starting_points}
        targets = (answer.target for answer in self.crawled.values())
        self.offered = {*self.fragments, *targets}  # the URLs that the crawl has come across

    # ---- Which links count ----

    def is_ignored(self, url: str, fragment: str = "") -> bool:
        address = f"{url}#{fragment}" if fragment else url
        return any(regex.search(address) for regex in self.args.ignore_link)

    def wanted_fragments(self, link: str) -> set[str]:
        fragments = self.fragments[link]
        if self.args.ignore_link:
            return {fragment for fragment in fragments if not self.is_ignored(link, fragment)}
        return fragments

    def kind_of(self, url: str) -> str:
        if not self.run.is_internal(url):
            return "external"
        if url in self.crawled:
            return "pages"
        # A page that the crawl chose not to follow is not ours to request either.
        is_page = url in self.offered and self.run.reader.is_crawlable(url)
        return "pages" if is_page and url not in self.embedded else "assets"

    def trail(self, link: str) -> list[str]:
        """Return a link and its redirects' targets as far as known, or [] to leave it alone."""
        trail = [link]
        while self.kind_of(url := trail[-1]) in ("pages", *self.args.check):
            if self.is_ignored(url):
                break
            if len(trail) > MAX_REDIRECTS or not self.answers.get(url, Answer()).target:
                return trail if self.wanted_fragments(link) else []
            trail.append(self.answers[url].target)
        return []

    def anchors_matter(self, trail: list[str]) -> bool:
        is_replaced = any(self.answers[url].names_fragment for url in trail[:-1])
        if is_replaced or "anchors" not in self.args.check:
            return False
        return any(not is_met(fragment, set()) for fragment in self.wanted_fragments(trail[0]))

    # ---- Asking ----

    def question(self, link: str) -> Question | None:
        """Return the next request that it takes to judge a link."""
        if not (trail := self.trail(link)):
            return None
        url, for_anchors = trail[-1], self.anchors_matter(trail)
        if not (answer := self.answers.get(url)):
            method = "GET" if for_anchors and self.run.reader.is_crawlable(url) else "HEAD"
        elif answer.verdict or answer.target:  # a HEAD's redirect may have led us astray
            url, method = next((hop for hop in trail if self.answers[hop].is_partial), ""), "GET"
        else:
            url, method = url if for_anchors and answer.is_partial else "", "GET"
        if not url or url in self.excuses or self.kind_of(url) == "pages":
            return None
        return Question(link, url, method, for_anchors)

    def learn(self, url: str, answer: Answer, anchors: list[str] | None) -> None:
        self.answers[url] = answer
        self.notes.keep_answer(url, answer, anchors)

    def is_offline(self) -> bool:
        foreign = (one for url, one in self.answers.items() if not self.run.is_internal(url))
        return not any(answer.status or answer.fault == "tls" for answer in foreign)

    def forget_failures(self, all_of_them: bool) -> None:
        """Let an earlier run's failures be asked again: all, or those of a run with no network."""
        faults = NO_CONNECTION if self.is_offline() else ()
        for url in self.answers.keys() - self.crawled.keys():
            if self.answers[url].fault in faults or (all_of_them and self.answers[url].verdict):
                del self.answers[url]
                self.notes.forget_answer(url)

    # ---- Judging ----

    def findings(self) -> list[Finding]:
        """Return what is wrong or unknown, in order, each with the pages that link to it."""
        is_offline = self.is_offline()
        faulty = {link: dict(self.judge(link, is_offline)) for link in self.fragments}
        sources: dict[str, set[str]] = defaultdict(set)
        starts = [(source, {url: [""]}) for url, source in self.starting_points.items()]
        for pages in self.notes.links(), starts:
            for page, links in pages:
                for link in filter(faulty.get, links):
                    for fragment in faulty[link].keys() & links[link]:
                        sources[faulty[link][fragment].url].add(page)
        distinct = {found.url: found for some in faulty.values() for found in some.values()}
        for url, found in distinct.items():
            found.sources = sorted(sources[url])
        return sorted(distinct.values(), key=lambda found: (found.verdict, found.url))

    def judge(self, link: str, is_offline: bool) -> Iterator[tuple[str, Finding]]:
        """Yield each of a link's fragments with which it fails."""
        if not (trail := self.trail(link)):
            return
        verdict, reason = self.verdict(trail, is_offline)
        if verdict:
            found = Finding(link, verdict, reason)
            yield from ((fragment, found) for fragment in self.wanted_fragments(link))
        elif self.anchors_matter(trail) and (anchors := self.notes.anchors(trail[-1])) is not None:
            verdict = "unverified" if self.may_get_anchors(trail[-1]) else "broken"
            reason = at_end_of(trail, "missing anchor")
            for fragment in self.wanted_fragments(link):
                if not is_met(fragment, anchors):
                    yield fragment, Finding(f"{link}#{normal_fragment(fragment)}", verdict, reason)

    def may_get_anchors(self, url: str) -> bool:
        """Return whether a page's scripts, which we did not run, are likely to add anchors."""
        return url not in self.crawled and (crawl.HAS_BROWSER or not self.run.is_internal(url))

    def verdict(self, trail: list[str], is_offline: bool) -> tuple[str, str]:
        url, answer, question = trail[-1], self.answers.get(trail[-1]), self.question(trail[0])
        if question or not answer:
            return "unchecked", self.excuse(url)
        if answer.target:
            if any(self.answers[hop].sets_cookie for hop in trail):
                return "unverified", "a redirect loop, perhaps for want of its cookie"
            return "broken", "a redirect loop"
        if is_offline and answer.fault in NO_CONNECTION and not self.run.is_internal(url):
            return "unchecked", NO_NETWORK
        return answer.verdict, at_end_of(trail, answer.note)

    def excuse(self, url: str) -> str:
        if self.kind_of(url) == "pages":
            return self.run.rejected.get(url) or "not crawled"
        if self.run.facts.is_offline:
            return TOLD_OFFLINE
        return self.excuses.get(url) or self.run.stopped or "interrupted"


def at_end_of(trail: list[str], reason: str) -> str:
    return f"{reason} at {trail[-1]}" if len(trail) > 1 else reason
