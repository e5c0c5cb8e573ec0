"""Print each page's links under its line.

Run:
    python crawl.py https://example.com --with links
"""

from addons import Addon, Page


class Links(Addon):
    def record(self, page: Page) -> None:
        for link in [] if self.run.quiet else page.links:
            self.run.say(f"  {link}")
