"""Swap in native parts for speed: frostwork for links, and in asyncio pyreqwest for requests.

Run:
    python crawl.py https://example.com --with fast

Needs: pip install frostwork pyreqwest  (on Python 3.10, without pyreqwest)
"""

import gc
import sys
from typing import Any

import crawl
from addons import Addon
from addons.fast.hrefs import NativeHrefs


class Fast(Addon):
    def setup(self) -> None:
        if crawl.IS_ASYNC and sys.version_info >= (3, 11):  # pyreqwest has no build for 3.10
            from addons.fast.fetcher import NativeFetcher

            self.run.replace("fetcher", NativeFetcher)

    def equip(self, fetcher: Any) -> None:
        native = NativeHrefs(self.reader.find_hrefs, self.reader.make_tree)
        self.reader.find_hrefs, self.reader.make_tree = native.find, native.make_tree

    def start(self) -> None:
        # The collector need not look through the imported modules again and again. But what is
        # frozen is never freed, so this is only for a command, and only once.
        if not (self.run.from_python or gc.get_freeze_count()):
            gc.freeze()
