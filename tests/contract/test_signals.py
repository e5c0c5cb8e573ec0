"""Ctrl-C and SIGTERM."""

import fcntl
import os
import signal
import subprocess
import sys
import termios

import pytest

from support import CHROME, FAST, HTTP, hang, links, on, wait_until

PATIENCE = 15  # far less than the hung page would take


def ctrl_c_twice(process):
    os.killpg(process.pid, signal.SIGINT)  # a terminal signals the whole group
    process.send_signal(signal.SIGINT)


WAYS = {
    "sigint": (lambda process: process.send_signal(signal.SIGINT), 130),
    "group-twice": (ctrl_c_twice, 130),
    "sigterm": (lambda process: process.terminate(), 143),
    "sighup": (lambda process: process.send_signal(signal.SIGHUP), 129),
}


@pytest.mark.parametrize("way", WAYS)
@on(*HTTP, *FAST)
def test_in_mid_fetch(crawl, serve, way):
    stop_in_mid_fetch(crawl, serve, way)


@pytest.mark.parametrize("way", ["group-twice", "sigterm"])  # the others take the same code
@on(*CHROME)
def test_while_chrome_loads(crawl, serve, way):
    if way == "sigterm":  # so selenium-threaded is tried both ways
        crawl.flags = [flag for flag in crawl.flags if flag != "--reuse"]
    stop_in_mid_fetch(crawl, serve, way)


def stop_in_mid_fetch(crawl, serve, way):
    send, code = WAYS[way]
    site = serve({"/": links(*range(20))}, hang)
    process = crawl.start(site, "--timeout=50")
    wait_until(lambda: "/0" in site.paths)
    send(process)
    run = process.result(PATIENCE)
    assert (run.code, run.err) == (code, "")
    assert run.lines == [("visit", "/", "")]
    assert (run.summary["Visited"], run.summary["Pending"]) == ("1", "20 (interrupted)")
    crawl.assert_nothing_left()


@pytest.mark.parametrize(("way", "moment"), [("sigterm", 2), ("group-twice", 4)])
@on(*CHROME)
def test_while_chrome_starts(crawl, serve, way, moment):
    send, code = WAYS[way]
    process = crawl.start(serve(fallback=hang), "--timeout=50")
    wait_until(lambda: len(crawl.processes()) >= moment)
    send(process)
    run = process.result(PATIENCE)
    assert (run.code, run.err, run.summary["Pending"]) == (code, "", "1 (interrupted)")
    crawl.assert_nothing_left()


@on(*HTTP, *FAST)
def test_at_full_speed(crawl, serve):
    site = serve(fallback=links("a/", "b/", "c/"))
    for requests in (30, 120):
        site.log.clear()
        process = crawl.start(site, "--max-pages=20000")
        wait_until(lambda: len(site.log) > requests)  # noqa: B023
        ctrl_c_twice(process)
        run = process.result(PATIENCE)
        assert (run.code, run.err) == (130, "")
        assert run.summary["Pending"].endswith("(interrupted)")


@on(*HTTP, *FAST)
def test_during_a_slow_scrape(crawl, serve):
    crawl.edit('open("scraping", "w").close()', "time.sleep(50)")
    process = crawl.start(serve({"/": ""}))
    wait_until((crawl.folder / "scraping").exists)
    process.send_signal(signal.SIGINT)
    run = process.result(PATIENCE)
    assert (run.code, run.err, run.summary["Pending"]) == (130, "", "1 (interrupted)")


@pytest.mark.parametrize("stalled", ["in mid-crawl", "in the summary"])
@on(*HTTP)
def test_a_stalled_reader_does_not_hold_up_the_exit(crawl, serve, stalled):
    many = [f"{'//away.test' * (stalled == 'in the summary')}/{n}{'x' * 999}" for n in range(200)]
    site = serve({"/": links(*many, "hang"), "/hang": hang}, "")
    process = crawl.start(site, "--with=export", "--timeout=50", stdout=subprocess.PIPE)

    def waiting_in_pipe():
        return int.from_bytes(
            fcntl.ioctl(process.stdout, termios.FIONREAD, bytes(4)), sys.byteorder
        )

    wait_until(lambda: waiting_in_pipe() > 45_000 or "/hang" in site.paths)
    process.terminate()
    assert process.wait(PATIENCE) == 143
    assert f"{site.url}/\n" in (crawl.folder / "output/crawled.txt").read_text()
    process.stdout.close()


SIGNAL_THEN_BLOCK = """
import signal
from addons import Addon

class Block(Addon):
    def record(self, page):
        signal.raise_signal(signal.SIGTERM)
        self.run.say("x" * 2**20)
"""


@on("asyncio")
def test_a_signal_just_before_the_output_stalls(crawl, serve):
    crawl.write("block.py", SIGNAL_THEN_BLOCK)
    process = crawl.start(serve({"/": ""}), "--with=block.py", stdout=subprocess.PIPE)
    assert process.wait(60) == 143
    process.stdout.close()
