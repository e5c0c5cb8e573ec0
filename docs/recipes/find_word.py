"""List the pages that mention a word.

Run:
    python crawl.py https://example.com --with find_word.py --word autumn
"""

from argparse import ArgumentParser

import crawl
from addons import Addon, Page


class FindWord(Addon):
    def options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--word", required=True, help="what to look for")

    def setup(self) -> None:
        self.found: list[str] = []

    def scrape(self, page: Page) -> None:
        if count := page.soup.get_text().lower().count(self.args.word.lower()):
            page.data["mentions"] = count

    def record(self, page: Page) -> None:
        if "mentions" in page.data:
            self.found.append(page.url)

    def finish(self) -> None:
        crawl.warn(f"{self.args.word} is on: {' '.join(sorted(self.found)) or 'no page'}")
