"""The asyncio template's Fetcher on pyreqwest, whose HTTP and TLS are native code.

pyreqwest is stricter than httpx, and tells less of what went wrong. So a GET that it cannot make is
made once more the script's own way, which has the last word. A host whose answer only httpx could
read stays with httpx.
"""

# mypy: disable-error-code="safe-super"

import asyncio
import os
from argparse import Namespace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import httpx
from pyreqwest.exceptions import ConnectTimeoutError, NetworkError, PyreqwestError

from addons import Page
from addons.fast.native import Clients, new_loop
from crawlparts.http import Body, Session, request_for
from crawlparts.urls import host_of

MAX_KEPT_HOSTS = 2  # pyreqwest would keep connections open to any number of them
BATCH = 4  # how many pages are read before the next requests go out

if TYPE_CHECKING:

    class ScriptsFetcher(Protocol):
        session: Session
        timer: Any

        def __init__(self, options: Namespace) -> None: ...
        async def download(self, page: Page) -> None: ...
        async def aclose(self) -> None: ...

else:
    ScriptsFetcher = object


class NativeFetcher(ScriptsFetcher):
    """A mixin: its super() is the script's Fetcher."""

    new_loop = staticmethod(new_loop)

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self.options = options
        self.default_settings = self.session.settings.copy()
        self.native = Clients(self.session)
        self.odd_hosts: set[str] = set()
        self.kept_hosts: set[str] = set()
        self.batch = asyncio.Semaphore(BATCH)

    async def download(self, page: Page) -> None:
        host, headers = host_of(page.url), self.headers_for(page)
        if host in self.odd_hosts or not self.suits(page, headers):
            await super().download(page)
            return
        try:
            await self.download_natively(page, headers | self.closing_header(host))
            await self.wait_for_turn()
            return
        except ConnectTimeoutError:
            raise httpx.ConnectTimeout("timed out") from None
        except (PyreqwestError, ValueError) as error:
            if page.status and isinstance(error, ValueError):  # Body has refused it
                raise
            if page.status:
                raise httpx.RemoteProtocolError("the body was cut short") from None
            was_answered = not isinstance(error, NetworkError)
        page.request_headers["Connection"] = "close"  # or httpx might have to repeat it too
        await super().download(page)
        if was_answered:
            self.odd_hosts.add(host)

    async def download_natively(self, page: Page, headers: dict[str, str]) -> None:
        request = self.native[page.url.partition(":")[0]].get(page.url).headers(headers)
        with self.timer.timing(self.session.timeout) as attempt:
            async with request.streamed_read_buffer_limit(0).build_streamed() as response:
                page.headers = self.receive(page.url, list(response.headers.items()))
                page.status = response.status
                if page.wants_body:
                    attempt.begin("body")
                    body = Body.of(page)
                    while (chunk := await response.body_reader.read_chunk()) is not None:
                        body.add(chunk.to_bytes())
                    page.body = body.whole()

    async def wait_for_turn(self) -> None:
        """If a hundred answers were read in a row, no request would be in flight meanwhile."""
        if self.options.workers > 4 * BATCH:  # fewer hold each other up too little to matter
            async with self.batch:
                await asyncio.sleep(0)

    def suits(self, page: Page, headers: dict[str, str]) -> bool:
        """Return whether pyreqwest would make this request just as httpx does."""
        # It would trust each file in that folder, and encode the headers' bytes anew.
        trusts_more = page.url.startswith("https:") and "SSL_CERT_DIR" in os.environ
        is_plain_get = not page.mark and "".join(headers.values()).isascii()
        return is_plain_get and not trusts_more and self.has_default_settings

    @cached_property
    def has_default_settings(self) -> bool:
        """A proxy, or any other setting that an add-on made for httpx, needs httpx."""
        settings = self.session.settings
        return settings == self.default_settings and not settings["trust_env"]

    def closing_header(self, host: str) -> dict[str, str]:
        if len(self.kept_hosts) < MAX_KEPT_HOSTS:
            self.kept_hosts.add(host)
        return {} if host in self.kept_hosts else {"Connection": "close"}

    def headers_for(self, page: Page) -> dict[str, str]:
        """Build httpx's request only if cookies or an add-on have something to put in it."""
        session, is_special = self.session, page.request_headers or page.wants_json
        if session.cookies or session.on_request or is_special or self.is_edited:
            return dict(request_for(page, session).headers.items())
        return dict(session.headers)

    @cached_property
    def is_edited(self) -> bool:
        """Whether a request has more in it than the session's headers, through a user's code."""
        probe = self.session.request(self.options.start_url).headers
        return len(probe) != len(self.session.headers) + 1

    def receive(self, url: str, lines: list[tuple[str, str]]) -> dict[str, str]:
        """Return the headers as the script's own session would, and keep the cookies."""
        headers = dict(lines)
        if len(headers) == len(lines) and "set-cookie" not in headers:
            return headers
        twin = httpx.Response(200, headers=lines, request=httpx.Request("GET", url))
        self.session.receive(twin)
        return dict(twin.extensions["headers"])

    async def aclose(self) -> None:
        await self.native.close()
        if "client" in vars(self):
            await super().aclose()
