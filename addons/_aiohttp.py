"""The asyncio template's Fetcher on aiohttp, whose HTTP parser is native code."""

from argparse import Namespace
from functools import cached_property
from typing import Any

import aiohttp
import httpx
from yarl import URL

import crawl
from addons import Page

# Faults keep httpx's names, which the output and the retry add-on go by. The first match counts.
FAULTS = [
    (aiohttp.ConnectionTimeoutError, "ConnectTimeout"),
    (aiohttp.ServerTimeoutError, "ReadTimeout"),
    (aiohttp.ClientConnectorError, "ConnectError"),
    (aiohttp.ClientOSError, "ReadError"),
    (Exception, "RemoteProtocolError"),
]


class AiohttpFetcher:
    def __init__(self, options: Namespace) -> None:
        self.plain: Any = crawl.Fetcher(options)  # for the requests that aiohttp would change
        self.session: crawl.Session = self.plain.session

    @cached_property
    def client(self) -> aiohttp.ClientSession:
        seconds = self.session.timeout
        client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self.session.settings["verify"]),
            timeout=aiohttp.ClientTimeout(connect=seconds, sock_read=seconds),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,  # crawl.Body does it, within the size limit
            max_field_size=100_000,
        )
        client._retry_connection = False  # a hidden second GET would escape pacing and budgets
        return client

    async def fetch(self, page: Page) -> None:
        try:
            headers = self.headers_for(page.url)
            proxied = self.session.settings["trust_env"] or "proxy" in self.session.settings
            # aiohttp has other proxy rules, drops an empty query, and re-encodes header bytes.
            if proxied or page.url.endswith("?") or not "".join(headers.values()).isascii():
                await self.plain.get(page)
            else:
                await self.get(page, headers)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            name = next(name for kind, name in FAULTS if isinstance(error, kind))
            page.end("error", f"{name}: {crawl.describe(error).partition(': ')[2]}")
        except Exception as error:
            page.end("error", crawl.describe(error))

    async def get(self, page: Page, headers: dict[str, str]) -> None:
        url = URL(page.url, encoded=True)
        async with self.client.get(url, headers=headers, allow_redirects=False) as response:
            if not page.accept(response.status, self.receive(page.url, response)):
                return
            body = crawl.Body(page, self.session.timeout)
            async for chunk in response.content.iter_any():
                body.add(chunk)
        body.read()

    def headers_for(self, url: str) -> dict[str, str]:
        """Build httpx's request only if cookies or an add-on have something to put in it."""
        if self.session.cookies or "request" in vars(self.session):
            return dict(self.session.request(url).headers.items())
        return self.session.headers

    def receive(self, url: str, response: aiohttp.ClientResponse) -> dict[str, str]:
        """Return the headers as the script's own session would, and keep the cookies."""
        if "set-cookie" in response.headers or "location" in response.headers:
            request = httpx.Request("GET", url)
            twin = httpx.Response(response.status, headers=response.raw_headers, request=request)
            self.session.receive(twin)
            return dict(twin.extensions["headers"])
        return dict(httpx.Headers(response.raw_headers, "latin-1").items())

    async def aclose(self) -> None:
        await self.client.close()
        if "client" in vars(self.plain):
            await self.plain.aclose()

    def close(self) -> None:
        self.plain.close()
