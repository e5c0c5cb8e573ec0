"""Each origin's robots.txt, downloaded once for all the add-ons that read it."""

import threading
from collections import defaultdict
from functools import cache

from addons._http import Download, downloader
from addons._run import Run
from addons._text import decode

MAX_BYTES = 512 * 1024  # RFC 9309 asks that at least 500 KiB be read


class RobotsFiles:
    def __init__(self, run: Run) -> None:
        self.downloader = downloader(run)
        self.files: dict[str, Download] = {}
        self.locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(self, origin: str) -> Download:
        with self.locks[origin]:
            if origin not in self.files:
                self.files[origin] = self.downloader.get(f"{origin}/robots.txt", MAX_BYTES)
        return self.files[origin]


@cache
def robots_files(run: Run) -> RobotsFiles:
    return RobotsFiles(run)


def lines_of(file: Download) -> list[str]:
    lines = decode(file.content).splitlines()
    return lines[:-1] if file.too_large else lines  # half a rule could allow too much
