"""The deadlines of one request. httpx only times each read, so a drip would never end."""

from collections.abc import Callable

import httpx

from .faults import causes, fault_of


class Attempt:
    """One request's progress. Connecting, the headers and the body may each take `timeout`."""

    def __init__(self, timeout: float, clock: Callable[[], float]) -> None:
        self.timeout, self.clock = timeout, clock
        self.has_connected = False  # if it never does, it went over a kept connection
        self.begin("headers")

    def begin(self, stage: str) -> None:
        self.stage, self.deadline = stage, self.clock() + self.timeout
        self.late_bytes = 0  # how many were read past that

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
