"""Also crawl the folders above each page: /a/b/c.html leads to /a/b/ and /a/.

Run:
    python crawl.py https://example.com/a/b/c.html --with climb
"""

from addons import Addon, Page
from addons._urls import origin_of, segments_of


class Climb(Addon):
    def record(self, page: Page) -> None:
        folders = segments_of(page.url)[:-1]
        while folders:
            self.run.add(f"{origin_of(page.url)}/{'/'.join(folders)}/", page.depth + 1, page.url)
            folders.pop()
