"""Puts the add-ons' requests on the wire, with the session that the pages use."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager

import httpx

from addons import Download, Page
from crawlparts.console import describe
from crawlparts.http import Body, Guard, Session, fault_of, request_for
from crawlparts.http.body import GZIP_MARK
from crawlparts.urls import referer

# Any other header may be a secret, whoever has added it.
PUBLIC_HEADERS = ("host", "user-agent", "accept", "accept-encoding", "accept-language")
# Gets a response's status and headers, and its raw body in pieces. What it leaves is not fetched.
Receiver = Callable[[Download, Iterator[bytes]], None]


class Sender:
    def __init__(self, session: Session, is_internal: Callable[[str], bool]) -> None:
        self.session, self.is_internal = session, is_internal
        self.guard = Guard()
        self.idle: list[httpx.Client] = []

    def close(self) -> None:
        self.guard.close()
        for client in self.idle:
            client.close()

    def send(self, file: Download, receive: Receiver | None) -> None:
        """Make one request, and fill in how it ended."""
        keeps_cookies = self.is_internal(file.url) and not file.is_anonymous
        with failure_noted(file), self.sending(self.build(file), keeps_cookies) as response:
            file.status, file.headers = response.status_code, response.extensions["headers"]
            if receive:
                with closing(self.chunks(response, file.kind.is_unhurried)) as chunks:
                    receive(file, chunks)
            file.end_by_status()

    def download(self, page: Page) -> None:
        """Fill in a page's answer as the HTTP templates do, or end it."""
        try:
            with self.sending(request_for(page, self.session), keeps_cookies=True) as response:
                page.status, page.headers = response.status_code, response.extensions["headers"]
                if page.wants_body:
                    keep_all(page, response.iter_raw())
        except Exception as error:  # httpx lets many kinds through
            page.end("error", describe(error), fault_of(error))

    def build(self, file: Download) -> httpx.Request:
        model = self.session.request(file.url, file.kind.accept)
        headers = model.headers
        if file.is_anonymous:
            for name in headers.keys() - PUBLIC_HEADERS:
                del headers[name]
        if not self.is_internal(file.url):
            headers.pop("cookie", None)
        if source := referer(file.referrer, file.url):
            headers.setdefault("Referer", source)
        headers.update(file.request_headers)
        return httpx.Request(
            file.method, model.url, headers=headers, content=file.content,
            extensions=model.extensions,
        )  # fmt: skip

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

    def chunks(self, response: httpx.Response, is_unhurried: bool) -> Generator[bytes, None, None]:
        for chunk in response.iter_raw():
            yield chunk
            if is_unhurried:
                self.guard.this_thread.attempt.begin("body")


@contextmanager
def failure_noted(file: Download) -> Iterator[None]:
    """End a download on whatever the block raises. Its status is then 0: no whole answer came."""
    try:
        yield
    except Exception as error:  # httpx lets many kinds through
        file.status, file.error = 0, error
        file.end("error", describe(error), fault_of(error))


# ---- Receivers ----


def keep_all(page: Page, chunks: Iterator[bytes]) -> None:
    """Keep a body whatever the status. One that is larger than the script allows is an error."""
    body = Body.of(page)
    for chunk in chunks:
        body.add(chunk)
    page.body = body.whole()


def keep_start(limit: int, file: Download, chunks: Iterator[bytes]) -> None:
    """Keep a successful answer's body, or as much of it as the limit allows."""
    if 200 <= file.status < 300:
        unpack(file, Body(file.headers.get("content-encoding", ""), limit), chunks)
        for _ in range(2):  # a .gz file is still packed, and servers often pack it once more
            if file.body.startswith(GZIP_MARK) and not file.too_large:
                unpack(file, Body("gzip", limit), iter([file.body]))


def unpack(file: Download, body: Body, chunks: Iterator[bytes]) -> None:
    try:
        for chunk in chunks:
            body.add(chunk)
        file.body = body.whole()
    except ValueError:
        if body.size <= body.limit:
            raise
        file.body, file.too_large = b"".join(body.pieces)[: body.limit], True
