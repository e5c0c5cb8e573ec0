"""The scripts' own handling of HTTP, for the add-ons' client: a Chrome template has none.

Edit it in threadpool/crawl.py, and run scripts/sync.
"""

from __future__ import annotations

import argparse
import math
import os
import re
import socket
import ssl
import time
import warnings
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import format_datetime, parsedate_to_datetime
from functools import lru_cache, partial
from http.cookiejar import Cookie, DefaultCookiePolicy
from threading import Lock, current_thread, local
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, getproxies
from weakref import WeakSet

import httpx

from crawl import Page, read

MAX_BODY_BYTES = 32 * 2**20  # the client names a limit of its own for each download

# ==== Blocking requests: the same in threadpool and the add-ons ====


class Guard:
    """Holds requests to their deadlines, and can break them all off.

    httpx only times each read, so an answer that drips would never end. Here each read is checked.
    """

    def __init__(self) -> None:
        self.this_thread = local()  # its `attempt`
        self.sockets: WeakSet[socket.socket] = WeakSet()
        self.closed = False

    def send(self, client: httpx.Client, request: httpx.Request, timeout: float) -> httpx.Response:
        """Send a request, and return once the headers are there."""
        attempt = self.this_thread.attempt = Attempt(timeout, fair_clock)
        request.extensions["trace"] = self.trace
        try:
            return client.send(request, stream=True)
        except httpx.TransportError as error:
            if not (request.method in ("GET", "HEAD") and attempt.may_repeat(error)):
                raise
        return client.send(request, stream=True)

    def trace(self, event: str, info: dict[str, Any]) -> None:
        self.this_thread.attempt.trace(event)
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            stream = info["return_value"]
            stream.read = partial(self.checked_read, stream.read)
            self.sockets.add(stream.get_extra_info("socket"))
        elif event.endswith("send_request_headers.started") and self.closed:
            raise httpx.WriteError("the run has ended")

    def checked_read(self, read: Callable[..., bytes], *args: Any, **keywords: Any) -> bytes:
        data = read(*args, **keywords)
        if self.closed or fair_clock() > self.this_thread.attempt.deadline:
            raise self.this_thread.attempt.timeout_error()
        return data

    def close(self) -> None:
        self.closed = True
        for connection in list(self.sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)  # this wakes a thread that is reading


def fair_clock() -> float:
    """Return a time that stands still while our other threads compute: the server is not slow."""
    now = time.monotonic()
    return now - time_of_other_threads(current_thread().ident, round(now, 1))


@lru_cache(1024)
def time_of_other_threads(this_thread: object, moment: float) -> float:
    """These clocks are slow to read, so a thread reads them once for each moment."""
    return time.process_time() - time.thread_time()


# ==== HTTP: the same in threadpool, asyncio and the add-ons ====

TLS_BROKEN_OFF = ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError, ssl.SSLWantReadError


class Session:
    """What all the requests of a run share: client settings, headers and cookies."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.timeout: float = options.timeout
        self.headers = {
            "User-Agent": options.user_agent,
            "Accept": "text/html,*/*;q=0.8",
            "Accept-Encoding": "gzip",
        }
        self.cookies = httpx.Cookies()
        self.cookies.jar.set_policy(CookieRules(strict_ns_domain=CookieRules.DomainStrictNonDomain))
        self.cookie_lock = Lock()
        self.on_request: list[Callable[[str, httpx.Request], None]] = []  # for add-ons
        warnings.filterwarnings("ignore", "http.cookiejar bug")  # its word for an odd cookie
        # Looking for proxies is most of a new client's cost, so do it only if there is one.
        self.settings: dict[str, Any] = {"trust_env": bool(getproxies().keys() - {"no"})}
        try:
            # Loading certificates costs as much as 30 GETs, so all clients share one context.
            self.settings["verify"] = httpx.create_ssl_context()
            if getproxies():  # fail now if their variables are unusable
                httpx.Client(verify=self.settings["verify"]).close()
        except Exception as error:  # its text is left out, since it may hold a password
            names = [name for name in os.environ if re.search("(?i)_proxy$|^ssl_cert_", name)]
            problem = f"Check {', '.join(names)} in the environment ({type(error).__name__})."
            raise ValueError(problem) from None
        # Python 3.13 is stricter than browsers and curl, and would refuse many a private CA.
        self.settings["verify"].verify_flags &= ~ssl.VERIFY_X509_STRICT

    def request(self, url: str) -> httpx.Request:
        timeouts = {"timeout": httpx.Timeout(self.timeout).as_dict()}
        request = httpx.Request("GET", url, headers=self.headers, extensions=timeouts)
        request.headers.encoding = "latin-1"  # a character for each byte: cookies return unchanged
        with self.cookie_lock:
            if self.cookies:
                self.cookies.set_cookie_header(request)
        for adjust in self.on_request:
            adjust(url, request)
        return request

    def receive(self, response: httpx.Response) -> None:
        """Keep a response's cookies, and take its headers before httpx trips on a Location."""
        response.headers.encoding = "latin-1"
        headers = response.extensions["headers"] = dict(response.headers.items())
        if "location" in headers:
            headers["location"] = response.headers.get_list("location")[0]
            del response.headers["location"]
        if "set-cookie" in headers:
            with self.cookie_lock:
                keep_cookies(self.cookies, response)


class Attempt:
    """One request's progress. Connecting, the headers and the body may each take `timeout`."""

    def __init__(self, timeout: float, clock: Callable[[], float]) -> None:
        self.timeout, self.clock = timeout, clock
        self.has_connected = False  # if it never does, it went over a kept connection
        self.begin("headers")

    def begin(self, stage: str) -> None:
        self.stage, self.deadline = stage, self.clock() + self.timeout

    def trace(self, event: str) -> None:
        """Follow the steps that httpx reports."""
        if event.endswith("connect_tcp.started"):
            self.has_connected = True
            self.begin("connect")
        elif event == "http11.send_request_headers.started":
            self.begin("headers")
        elif event == "http11.receive_response_body.started":
            self.begin("body")

    def timeout_error(self) -> Exception:
        if self.stage == "body":
            return TimeoutError("timed out reading the body")
        return (httpx.ConnectTimeout if self.stage == "connect" else httpx.ReadTimeout)("timed out")

    def may_repeat(self, error: Exception) -> bool:
        """Return whether the server had closed a kept connection, and so never answered."""
        was_garbled = any(type(cause).__module__.startswith("h11") for cause in causes(error))
        return not self.has_connected and fault_of(error) == "dropped" and not was_garbled


class Body:
    """Collects and unpacks a body within a limit of size, which httpx does not enforce."""

    def __init__(self, page: Page, timeout: float = math.inf, limit: int = 0) -> None:
        self.page, self.limit = page, limit or MAX_BODY_BYTES
        self.deadline = time.monotonic() + timeout  # for a fetcher that has no Attempt
        self.content = bytearray()
        coding = page.headers.get("content-encoding", "").lower()
        if re.search("br|zstd|,", coding):
            raise ValueError(f"unsupported Content-Encoding: {coding}")
        self.packed = coding in ("gzip", "x-gzip", "deflate")
        self.unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # 32: with either header

    def add(self, chunk: bytes) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError("timed out reading the body")
        if self.packed:
            self.unpack(chunk)
        else:
            self.content += chunk
        if len(self.content) > self.limit:
            raise ValueError(f"body is larger than the limit of {self.limit / 2**20:g} MiB")

    def unpack(self, chunk: bytes) -> None:
        """Gzip data may come in several parts. Anything else after it is ignored."""
        while chunk and len(self.content) <= self.limit:
            if self.unpacker.eof:
                if not chunk.startswith(b"\x1f\x8b"):
                    return
                self.unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
            self.content += self.unpacker.decompress(chunk, self.limit + 1 - len(self.content))
            chunk = self.unpacker.unused_data

    def whole(self) -> bytes:
        if self.packed and self.content and not self.unpacker.eof:
            raise ValueError("the gzip data is cut short")
        return bytes(self.content)

    def read(self) -> None:
        """Hand the body to its page, and read that."""
        self.page.body = self.whole()
        read(self.page)


def fault_of(error: Exception) -> str:
    """Return the word for page.fault. It goes by the exception's type, never by its text."""
    if isinstance(error, httpx.ConnectTimeout):
        return "unreachable"
    if isinstance(error, httpx.TimeoutException | TimeoutError):
        return "timeout"
    if isinstance(error, httpx.ConnectError):
        for cause in causes(error):
            if isinstance(cause, socket.gaierror):
                return "dns"
            if isinstance(cause, ssl.SSLError):
                return "dropped" if isinstance(cause, TLS_BROKEN_OFF) else "tls"
        return "connect"
    broke_off = httpx.NetworkError | httpx.RemoteProtocolError | httpx.ProxyError
    return "dropped" if isinstance(error, broke_off) else "unreadable"


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an exception, then the one that led to it, and so on."""
    while error:
        yield error
        error = error.__cause__ or error.__context__


# ---- Cookies, where Python and browsers differ ----

MAX_COOKIES = 180  # for each host, as in Chrome
LOOPBACK = re.compile(r"(.*\.)?localhost|127\.[0-9.]+|::1")


class CookieRules(DefaultCookiePolicy):
    def return_ok_secure(self, cookie: Cookie, request: Request) -> bool:
        """This machine counts as secure, even without https."""
        is_loopback = LOOPBACK.fullmatch(urlsplit(request.full_url).hostname or "")
        return not cookie.secure or request.type == "https" or bool(is_loopback)


def keep_cookies(cookies: httpx.Cookies, response: httpx.Response) -> None:
    for domain, count in Counter(cookie.domain for cookie in cookies.jar).items():
        if count > MAX_COOKIES:  # those with the shortest paths are the most used, so they stay
            theirs = [cookie for cookie in cookies.jar if cookie.domain == domain]
            cookies.jar.clear(domain)
            for cookie in sorted(theirs, key=lambda cookie: len(cookie.path))[: MAX_COOKIES - 30]:
                cookies.jar.set_cookie(cookie)
    lines = response.headers.get_list("set-cookie")
    lines = [reword_cookie(line, response.url.host) for line in lines]
    response.headers = httpx.Headers([("set-cookie", line) for line in lines], "latin-1")
    cookies.extract_cookies(response)
    for cookie in cookies.jar:
        cookie.value = cookie.value and cookie.value.removesuffix("\0")


def reword_cookie(line: str, host: str) -> str:
    """Return a Set-Cookie line in a form that Python reads as a browser reads the original."""
    pair, *attributes = (part.strip(" \t") for part in line.split(";"))
    # Python would take the last byte of `à` for a space, and cut it. A NUL guards it for now.
    parts = [f"{pair}\0" if "=" in pair else pair]
    for attribute in attributes:
        name, _, value = (word.strip() for word in attribute.lower().partition("="))
        if name == "expires":  # the year 70 is 1970, and an unreadable date is ignored
            with suppress(ValueError, OverflowError):
                parts.append(f"expires={format_datetime(parsedate_to_datetime(value))}")
        elif not (name == "domain" and value.lstrip(".") == host and "." not in host):
            parts.append(attribute)  # all but `Domain=localhost`, which Python would refuse
    return "; ".join(parts)


# ==== End of the copies ====
