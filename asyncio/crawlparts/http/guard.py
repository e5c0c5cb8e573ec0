"""Holds blocking requests to their deadlines."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from threading import current_thread, local
from typing import Any
from weakref import WeakSet

import httpx

from .deadlines import Attempt

MAX_LATE_BYTES = 2**22  # about what a socket holds; more than that is a flood


class Guard:
    """Checks the deadline at each read, and can break all requests off."""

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
            stream.read = partial(self.checked_read, stream.get_extra_info, stream.read)
            self.sockets.add(stream.get_extra_info("socket"))
        elif event.endswith("send_request_headers.started") and self.closed:
            raise httpx.WriteError("the run has ended")

    def checked_read(
        self, ask: Callable[[str], bool], read: Callable[..., bytes], *args: Any, **keywords: Any
    ) -> bytes:
        """Past the deadline, take only what has arrived already: then it was we who were slow."""
        attempt = self.this_thread.attempt
        is_late = fair_clock() > attempt.deadline
        if is_late and (attempt.late_bytes > MAX_LATE_BYTES or not ask("is_readable")):
            raise attempt.timeout_error()
        data = read(*args, **keywords)
        if self.closed:
            raise attempt.timeout_error()
        attempt.late_bytes += len(data) if is_late else 0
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
