"""A server's answer, as the cache keeps it and gives it back."""

import re
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from addons import Download, Page

SECRET_HEADER = re.compile("cookie|auth|token|secret|key|sess|[cx]srf|jwt|passw|credential|sign")
# A 304 describes its own, empty body with these.
BODY_HEADERS = ("content-type", "content-length", "content-encoding", "transfer-encoding")


@dataclass
class Answer:
    url: str  # the one that was asked for
    status: int
    headers: dict[str, str]
    body: bytes | None  # compressed, or None if it was not downloaded
    # Further attributes of the page: where Chrome took it, or how the request failed.
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def is_failure(self) -> bool:
        """Whether it tells of trouble that may pass, and not of the page."""
        return is_trouble(self.status) or self.details.get("fault", "redirects") != "redirects"

    @property
    def may_be_confirmed(self) -> bool:
        """Whether a 304 could stand for it. One says nothing of what a page's scripts show."""
        return 200 <= self.status < 300 and not self.details

    def serves(self, page: Page) -> bool:
        """Return whether it has all that the page would get from the server."""
        if self.body is not None or "outcome" in self.details:
            return True
        return not replace(page, status=self.status, headers=self.headers).wants_body

    def fill_in(self, page: Page) -> None:
        page.status, page.headers = self.status, self.headers.copy()
        page.body = zlib.decompress(self.body) if self.body else b""
        hops = [*page.hops, *map(tuple, self.details.get("hops", []))]
        vars(page).update(self.details, hops=hops)

    def confirmed(self, headers: dict[str, str]) -> "Answer":
        """Return it as a 304 with these headers leaves it."""
        news = {name: value for name, value in headers.items() if name not in BODY_HEADERS}
        return replace(self, headers=self.headers | without_secrets(news))


def answers_in(page: Page, url: str, hops: int) -> list[Answer]:
    """Return what came of asking for `url`, after the page's first `hops` redirects."""
    details: dict[str, Any] = {}
    body = None
    if isinstance(page, Download) and page.status:
        body, details = page.body, {"too_large": True} if page.too_large else {}
    elif page.encoding:  # a browser has rendered it
        body, details = page.body, {"encoding": page.encoding, "location": page.location}
    elif page.outcome:
        details = {"outcome": page.outcome, "note": page.note}
        details |= {"fault": page.fault} if page.fault else {}
    elif page.wants_body:
        body = page.body
    packed = None if body is None else zlib.compress(body, 3)  # higher levels only cost time
    answer = Answer(page.url, page.status, without_secrets(page.headers), packed, details)
    if len(page.hops) == hops:
        return [answer]
    # Chrome has followed redirects. Their end may be asked for by itself, too.
    journey = replace(
        answer, url=url, details=details | {"hops": page.hops[hops:], "url": page.url}
    )
    return [journey] if page.url in (url, page.first_url) else [journey, answer]


def is_trouble(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def without_secrets(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if not SECRET_HEADER.search(name)}
