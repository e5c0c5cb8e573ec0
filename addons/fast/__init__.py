"""Swap in native parts for speed: frostwork for links, and in asyncio pyreqwest for requests.

Run:
    python crawl.py https://example.com --with fast

Needs: pip install frostwork pyreqwest uvloop (but no uvloop on Windows)
"""

import gc
from typing import Any

from addons import Addon
from addons._lib.mixins import mixed_into
from addons.fast.hrefs import NativeHrefs


class Fast(Addon):
    def setup(self) -> None:
        if self.run.template.is_async:
            from addons.fast.fetcher import NativeFetcher

            self.run.replace("fetcher", mixed_into(NativeFetcher, self.run.template.fetcher_class))

    def equip(self, fetcher: Any) -> None:
        native = NativeHrefs(self.reader.find_hrefs, self.reader.make_tree)
        self.reader.find_hrefs, self.reader.make_tree = native.find, native.make_tree

    def start(self) -> None:
        # The collector need not look through the imported modules again and again. But what is
        # frozen is never freed, so this is only for a command, and only once.
        if not (self.run.from_python or gc.get_freeze_count()):
            gc.freeze()
