"""Makes the add-ons' requests, one at a time: paced, counted, and with the crawl's settings."""

from argparse import Namespace
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlencode

import httpx

import crawl
from addons import Download, Page
from addons._core.http.content import GZIP_MARK, Content
from addons._core.http.faults import fault_of
from addons._core.http.guard import Guard
from addons._core.http.session import Session
from addons._core.pacing import Pacer, carry_out
from addons._lib.referrer import referer

MAX_PAGE_BYTES = 32 * 2**20  # as in the HTTP templates
# Gets a response's status and headers, and its raw body in pieces. What it leaves is not fetched.
Receiver = Callable[[Download, Iterator[bytes]], None]


class Sender:
    def __init__(
        self, options: Namespace, pacer: Pacer, is_internal: Callable[[str], bool]
    ) -> None:
        self.pacer, self.is_internal = pacer, is_internal
        self.session, self.guard = Session(options), Guard()
        self.session.headers["Accept"] = "*/*"
        self.plain_headers = self.session.headers.copy()  # before any add-on has added a secret
        self.idle: list[httpx.Client] = []

    def join(self, fetcher: Any) -> None:
        """Take on the add-ons' settings, and share the fetcher's cookies if it has any."""
        self.pacer.hooks.ask("configure", self.session)
        if session := getattr(fetcher, "session", None):
            self.session.cookies = session.cookies
            self.session.cookie_lock = getattr(session, "cookie_lock", self.session.cookie_lock)

    def close(self) -> None:
        self.guard.close()
        for client in self.idle:
            client.close()

    def request(
        self,
        file: Download,
        receive: Receiver | None = None,
        *,
        method: str = "GET",
        form: list[tuple[str, str]] | None = None,
        content: bytes | None = None,
        pause: float = 0,
        anonymous: bool = False,
        unhurried: bool = False,
    ) -> None:
        """Make one request for `file.url`, and fill in how it ended. Redirects are not followed.

        The body is a `form`, or else `content` of the type that `file.request_headers` names.
        `anonymous` leaves out every cookie and secret. With `unhurried`, the timeout applies to
        each piece of the body and not to the whole. The status is 0 if no whole answer came.
        """

        def exchange() -> None:
            try:
                request = self.build(file, method, form, content, anonymous)
                with self.sending(
                    request, self.is_internal(file.url) and not anonymous
                ) as response:
                    file.status, file.headers = response.status_code, response.extensions["headers"]
                    if receive:
                        with closing(self.chunks(response, unhurried)) as chunks:
                            receive(file, chunks)
                settle(file)
            except Exception as error:  # httpx lets many kinds through
                file.status, file.error = 0, error
                file.end("error", crawl.describe(error), fault_of(error))

        carry_out(self.pacer.request(file, pause), exchange)

    def download(self, page: Page) -> None:
        """Fill in a page's answer, or end it. It is for a fetcher, which is paced already."""
        try:
            request = self.session.request(page.url)
            request.headers["Accept"] = "text/html,*/*;q=0.8"
            with self.sending(request, keeps_cookies=True) as response:
                page.status, page.headers = response.status_code, response.extensions["headers"]
                if page.wants_body:
                    body = Content(page.headers.get("content-encoding", ""), MAX_PAGE_BYTES)
                    for chunk in response.iter_raw():
                        body.add(chunk)
                    page.body = body.whole()
        except Exception as error:  # httpx lets many kinds through
            page.end("error", crawl.describe(error), fault_of(error))

    def keep_body(self, file: Download, chunks: Iterator[bytes], limit: int) -> None:
        """For a receiver: unpack up to `limit` bytes into `file.body`."""
        collect(limit, file, chunks)

    def build(
        self,
        file: Download,
        method: str,
        form: list[tuple[str, str]] | None,
        content: bytes | None,
        anonymous: bool,
    ) -> httpx.Request:
        model = self.session.request(file.url)
        headers = httpx.Headers(self.plain_headers if anonymous else model.headers, "latin-1")
        if not self.is_internal(file.url):
            headers.pop("cookie", None)
        if source := referer(file.referrer, file.url):
            headers.setdefault("Referer", source)
        headers.update(file.request_headers)
        if form is not None:
            headers["Content-Type"] = "application/x-www-form-urlencoded"
            content = urlencode(form).encode()
        return httpx.Request(
            method, model.url, headers=headers, content=content, extensions=model.extensions
        )

    @contextmanager
    def sending(self, request: httpx.Request, keeps_cookies: bool) -> Iterator[httpx.Response]:
        def receive(response: httpx.Response) -> None:
            refused = None if keeps_cookies else response.headers.pop("set-cookie", None)
            self.session.receive(response)
            if refused:  # the jar never sees it, but the caller does
                response.extensions["headers"]["set-cookie"] = refused

        try:
            client = self.idle.pop()
        except IndexError:
            client = httpx.Client(**self.session.settings)
        client.event_hooks = {"response": [receive]}
        try:
            with closing(self.guard.send(client, request, self.session.timeout)) as response:
                yield response
        finally:
            self.idle.append(client)

    def chunks(self, response: httpx.Response, unhurried: bool) -> Generator[bytes, None, None]:
        for chunk in response.iter_raw():
            yield chunk
            if unhurried:
                self.guard.this_thread.attempt.begin("body")


def settle(file: Download) -> None:
    file.end("visit" if 200 <= file.status < 300 else "error", f"HTTP {file.status}")


def collect(limit: int, file: Download, chunks: Iterator[bytes]) -> None:
    """Keep a successful answer's body, or as much of it as the limit allows."""
    if 200 <= file.status < 300:
        unpack(file, Content(file.headers.get("content-encoding", ""), limit), chunks)
        for _ in range(2):  # a .gz file is still packed, and servers often pack it once more
            if file.body.startswith(GZIP_MARK) and not file.too_large:
                unpack(file, Content("gzip", limit), iter([file.body]))


def unpack(file: Download, body: Content, chunks: Iterator[bytes]) -> None:
    try:
        for chunk in chunks:
            body.add(chunk)
        file.body = body.whole()
    except ValueError:
        if len(body.content) <= body.limit:
            raise
        file.body, file.too_large = bytes(body.content[: body.limit]), True
