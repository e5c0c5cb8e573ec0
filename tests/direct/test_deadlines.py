"""A blocking request whose deadline has passed, on a fake clock."""

import itertools
import threading

import httpx
import pytest

from crawlparts.http import guard
from support import drip, reply, stream


@pytest.fixture
def read_late(monkeypatch, serve):
    """Return a function that gets an answer's headers in time, and its body far too late."""
    now = [0]
    monkeypatch.setattr(guard, "fair_clock", lambda: now[0])

    def read(answer, wait=lambda: None):
        with httpx.Client(timeout=60, trust_env=False, verify=False) as client:
            request = client.build_request("GET", serve({"/": answer}).url)
            response = guard.Guard().send(client, request, 10)
            chunks = response.iter_raw()
            first = next(chunks)  # the body's time starts here
            wait()
            now[0] = 99
            return first + b"".join(chunks)

    return read


def test_what_the_server_sent_in_time_is_read(read_late):
    body, is_sent = b"x" * 80_000, threading.Event()  # it takes two reads

    def answer(handler):
        reply(body)(handler)
        is_sent.set()

    assert read_late(answer, lambda: is_sent.wait(60)) == body


@pytest.mark.parametrize("kind", ["drip", "flood"])
def test_an_endless_body_is_not(read_late, kind):
    answers = {
        "drip": drip(b"HTTP/1.1 200 OK\r\n\r\nx", b"x"),
        "flood": stream(itertools.repeat(b"x" * 2**20)),
    }
    with pytest.raises(TimeoutError, match="reading the body"):
        read_late(answers[kind])
