"""Downloads robots.txt and sitemaps, with the crawl's agent, proxy, limits and pacing."""

import gzip
import io
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import httpx

import crawl
from addons import Page
from addons._pacer import carry_out
from addons._retry_after import MAX_RETRY_AFTER, STATUSES, retry_after
from addons._run import Run

MAX_REDIRECTS = 5
RETRY_PAUSES = (1, 2)


@dataclass
class Download(Page):
    """Its outcome is "visit" for any 2xx. Its status is 0 if no whole answer came."""

    content: bytes = b""
    too_large: bool = False  # then `content` is the start of it


class Downloader:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.settings: dict[str, Any] = {}
        self.headers = {"User-Agent": run.options.user_agent, "Accept-Encoding": "gzip"}
        self.cookies = httpx.Cookies()
        warnings.filterwarnings("ignore", "http.cookiejar bug")  # its word for an odd cookie
        run.hooks.ask("configure", self)

    def request(self, url: str) -> httpx.Request:
        timeouts = {"timeout": httpx.Timeout(self.run.options.timeout).as_dict()}
        request = httpx.Request("GET", url, headers=self.headers, extensions=timeouts)
        request.headers.encoding = "latin-1"
        if self.run.is_internal(url):
            self.cookies.set_cookie_header(request)
        return request

    def get(self, url: str, limit: int, refuse: Callable[[str], str] = lambda url: "") -> Download:
        """Download a file of up to `limit` bytes, asking `refuse` before each request."""
        for _ in range(MAX_REDIRECTS + 1):
            if reason := refuse(url):
                return Download(url, outcome="skip", note=reason)
            file = self.get_with_retries(url, limit)
            target = crawl.resolve(file.headers.get("location", ""), url)
            if not (300 <= file.status < 400 and "location" in file.headers and target):
                return file
            url = target
        file.note = f"more than {MAX_REDIRECTS} redirects"
        return file

    def get_with_retries(self, url: str, limit: int) -> Download:
        asked = 0.0
        for pause in (0, *RETRY_PAUSES):
            file = Download(url)
            steps = self.run.pacer.request(file, max(pause, asked), {})
            carry_out(steps, partial(self.fetch, file, limit))
            if (asked := retry_after(file)) > MAX_RETRY_AFTER:
                return Download(url, outcome="error", note=f"{file.note}, for {asked:.0f} s")
            if file.status and file.status not in STATUSES:
                break
        return file

    def fetch(self, file: Download, limit: int) -> None:
        def receive(response: httpx.Response) -> None:
            response.headers.encoding = "latin-1"
            file.headers = dict(response.headers.items())
            if self.run.is_internal(file.url):
                self.cookies.extract_cookies(response)
            if location := response.headers.pop("location", ""):  # httpx raises on a bad one
                file.headers["location"] = crawl.escape(location, crawl.NOT_ASCII, "latin-1")

        try:
            with httpx.Client(**self.settings, event_hooks={"response": [receive]}) as client:
                response = client.send(self.request(file.url), stream=True)
                if response.is_success:
                    content = unzip(read(response, limit, self.run.options.timeout), limit)
                    file.content, file.too_large = content[:limit], len(content) > limit
        except Exception as error:
            file.end("error", crawl.describe(error))
        else:
            file.status = response.status_code
            file.end("visit" if response.is_success else "error", f"HTTP {file.status}")


@cache
def downloader(run: Run) -> Downloader:
    return Downloader(run)


def read(response: httpx.Response, limit: int, timeout: float) -> bytes:
    content, deadline = bytearray(), time.monotonic() + timeout
    for chunk in response.iter_raw():
        content += chunk
        if len(content) > limit:
            break
        if time.monotonic() > deadline:
            raise TimeoutError("timed out reading the body")
    return bytes(content)


def unzip(content: bytes, limit: int) -> bytes:
    """Go by the magic bytes, not the headers: a .gz file is often compressed again on the way."""
    for _ in range(3):
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    return content
