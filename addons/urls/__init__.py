"""Also start from the URLs or paths in a file, or fetch only those.

Run:
    python crawl.py https://example.com --with urls --urls old-urls.csv --only-listed
"""

from argparse import ArgumentParser
from pathlib import Path

import crawl
from addons import Addon, UsageError
from addons._lib.text import decode
from addons.urls.url_list import entries_in, with_scheme


class Urls(Addon):
    def options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--urls", action="append", type=Path, metavar="FILE", help="one URL a line, or a CSV")
        add("--only-listed", action="store_true", help="fetch those alone, and follow no links")

    def setup(self) -> None:
        if not self.args.urls:
            raise UsageError("the urls add-on needs --urls FILE")
        self.entries = [entry for path in self.args.urls for entry in self.read(path)]
        self.run.skips_start_url = self.args.only_listed

    def read(self, path: Path) -> list[tuple[str, str, str]]:
        """Return each entry's place in the file, its text, and its URL or ""."""
        try:
            text = decode(path.read_bytes())
        except OSError as error:
            raise UsageError(f"cannot read {path}: {error.strerror}") from None
        if "\0" in text:
            raise UsageError(f"{path} is not a text file: save it as CSV")
        start, entries = self.args.start_url, []
        for line, entry in entries_in(text, is_csv=path.suffix.lower() == ".csv"):
            href = with_scheme(entry, start)
            entries.append((f"{path}, line {line}", entry, href and crawl.resolve(href, start)))
        if not any(url for _, _, url in entries):
            first = f" (it starts with {entries[0][0]}: {entries[0][1][:80]})" if entries else ""
            raise UsageError(crawl.CONTROLS.sub(" ", f"{path} holds no URL or path{first}"))
        return entries

    def equip(self, fetcher: object) -> None:
        if self.args.only_listed:
            self.reader.is_crawlable = bool  # so that /old.pdf is followed to /new.pdf

    def start(self) -> None:
        for place, entry, url in self.entries:
            if not url:
                crawl.warn(f"Warning: {place}, is not a URL or a path: {entry[:200]}")
            elif not self.run.is_internal(url):
                crawl.warn(f"Warning: {place}, is on another host, and is not fetched: {url}")
            else:
                self.run.add(with_scheme(entry, self.args.start_url), 1, "")  # with any route

    def reject(self, url: str, depth: int) -> str | None:
        """The listed URLs have depth 1, and so do their redirects."""
        return "not listed" if self.args.only_listed and depth > 1 else None
