"""The asyncio template's Fetcher on pyreqwest, whose HTTP and TLS are native code.

pyreqwest is stricter than httpx, and tells less of what went wrong. So whatever it cannot get or
read is asked for once more the script's own way, and that has the last word.
"""

import asyncio
import os
import sys
import traceback
from argparse import Namespace
from collections import Counter
from datetime import timedelta
from functools import cached_property
from typing import Any

import httpx
from pyreqwest.client import Client, ClientBuilder
from pyreqwest.exceptions import ConnectTimeoutError, NetworkError, PyreqwestError

import crawl
from addons import Page

ScriptsFetcher: Any = crawl.Fetcher  # mypy knows only the blocking one
MAX_KEPT_HOSTS = 2  # pyreqwest would keep connections open to any number of them
MAX_RESCUES = 3  # after so many pages that only httpx could read, it gets all of that host's


class Unreadable(Exception):
    """pyreqwest failed before the body. Its cause says how."""


class NativeFetcher(ScriptsFetcher):  # type: ignore[misc]
    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self.options = options
        self.default_settings = self.session.settings.copy()
        self.rescues: Counter[str] = Counter()  # by host
        self.kept_hosts: set[str] = set()
        self.native: dict[bool, Client] = {}  # by whether it is for https

    @cached_property
    def can_be_native(self) -> bool:
        """A proxy, or any other setting that an add-on made for httpx, needs httpx."""
        settings = self.session.settings
        return settings == self.default_settings and not settings["trust_env"]

    def suits(self, url: str, headers: dict[str, str]) -> bool:
        """Return whether pyreqwest would make this request just as httpx does."""
        # It would trust each file in that folder, and encode the headers' bytes anew.
        trusts_more = url.startswith("https:") and "SSL_CERT_DIR" in os.environ
        return self.can_be_native and not trusts_more and "".join(headers.values()).isascii()

    def build_client(self, is_https: bool) -> Client:
        builder = ClientBuilder().no_proxy().follow_redirects(False).referer(False)
        builder = builder.gzip(False).deflate(False).brotli(False).zstd(False)  # Body unpacks
        # Just short of the timer, which cannot tell a slow connection from a slow answer.
        builder = builder.connect_timeout(timedelta(seconds=0.9 * self.session.timeout))
        if not is_https:  # it never meets a certificate, and so need not find any to trust
            return builder.danger_accept_invalid_certs(True).build()
        for certificate in self.session.settings["verify"].get_ca_certs(binary_form=True):
            builder = builder.add_root_certificate_der(certificate)
        return builder.build()

    async def download(self, page: Page) -> None:
        host, headers = crawl.host_of(page.url), self.headers_for(page)
        if page.mark or not self.suits(page.url, headers) or self.rescues[host] >= MAX_RESCUES:
            await super().download(page)
            return
        if len(self.kept_hosts) < MAX_KEPT_HOSTS:
            self.kept_hosts.add(host)
        if host not in self.kept_hosts:
            headers["Connection"] = "close"
        try:
            await self.download_natively(page, headers)
            return
        except Unreadable as failure:
            is_plain = page.url.startswith("http:")  # or it may be our TLS that it fails at
            was_cut_off = is_plain and isinstance(failure.__cause__, NetworkError)
        page.request_headers["Connection"] = "close"  # or httpx might have to repeat it too
        await super().download(page)
        self.rescues[host] += not was_cut_off

    async def download_natively(self, page: Page, headers: dict[str, str]) -> None:
        with self.timer.timing(self.session.timeout) as attempt:
            try:
                if (is_https := page.url.startswith("https:")) not in self.native:
                    self.native[is_https] = self.build_client(is_https)
                request = self.native[is_https].get(page.url).headers(headers)
                async with request.streamed_read_buffer_limit(0).build_streamed() as response:
                    page.headers = self.receive(page.url, list(response.headers.items()))
                    page.status = response.status
                    if page.wants_body:
                        attempt.begin("body")
                        body = crawl.Body(page)
                        while (chunk := await response.body_reader.read_chunk()) is not None:
                            body.add(chunk.to_bytes())
                        page.body = body.whole()
            except ConnectTimeoutError:
                raise httpx.ConnectTimeout("timed out") from None
            except (PyreqwestError, ValueError) as error:
                if not page.status:
                    raise Unreadable from error
                if isinstance(error, PyreqwestError):
                    raise httpx.RemoteProtocolError("the body was cut short") from None
                raise

    def headers_for(self, page: Page) -> dict[str, str]:
        """Build httpx's request only if cookies or an add-on have something to put in it."""
        session = self.session
        if session.cookies or session.on_request or page.request_headers or self.is_edited:
            request = session.request(page.url)
            request.headers.update(page.request_headers)
            return dict(request.headers.items())
        return dict(session.headers)

    @cached_property
    def is_edited(self) -> bool:
        """Whether a request has more in it than the session's headers, through a user's code."""
        probe = self.session.request(self.options.start_url).headers
        return "request" in vars(self.session) or len(probe) != len(self.session.headers) + 1

    def receive(self, url: str, lines: list[tuple[str, str]]) -> dict[str, str]:
        """Return the headers as the script's own session would, and keep the cookies."""
        headers = dict(lines)
        if len(headers) == len(lines) and "set-cookie" not in headers:
            return headers
        twin = httpx.Response(200, headers=lines, request=httpx.Request("GET", url))
        self.session.receive(twin)
        return dict(twin.extensions["headers"])

    async def aclose(self) -> None:
        for client in self.native.values():
            await client.close()
        while is_waking_a_loop():  # if Python exited under pyreqwest's thread, it would abort
            await asyncio.sleep(0.001)
        if "client" in vars(self):
            await super().aclose()


def is_waking_a_loop() -> bool:
    """Return whether some thread is still within the call that hands a result to a loop."""
    call = asyncio.BaseEventLoop.call_soon_threadsafe.__code__
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return any(frame.f_code is call for stack in stacks for frame, _ in stack)
