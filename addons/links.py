"""Print each page's links under its line.

Run:
    python crawl.py https://example.com --with links
"""

import crawl
from addons import Addon, Page


class Links(Addon):
    def record(self, page: Page) -> None:
        for link in page.links:
            crawl.say(f"  {link}")
