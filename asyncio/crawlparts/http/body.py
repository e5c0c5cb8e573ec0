"""A page's body, as it arrives."""

import math
import time

from ..page import Page
from ..reading import read
from ..script import script
from .content import Content


class Body(Content):
    """Holds a page to the script's limit of size."""

    def __init__(self, page: Page, timeout: float = math.inf, limit: int = 0) -> None:
        super().__init__(page.headers.get("content-encoding", ""), limit or script.MAX_BODY_BYTES)
        self.page = page
        self.deadline = time.monotonic() + timeout  # for a fetcher that has no Attempt

    def add(self, chunk: bytes) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError("timed out reading the body")
        super().add(chunk)

    def read(self) -> None:
        """Hand the body to its page, and read that."""
        self.page.body = self.whole()
        read(self.page)
