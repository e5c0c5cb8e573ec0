"""Save the files that the pages link to or embed, such as PDFs and images.

Run:
    python crawl.py https://example.com --with files --download pdf,png

Needs: pip install httpx turbohtml
"""

import math
import os
import re
from argparse import ArgumentParser, ArgumentTypeError
from functools import cached_property
from pathlib import Path
from typing import Any

import crawl
from addons import Addon, Page, UsageError
from addons._lib.flags import words
from addons._lib.folder import Folder
from addons._lib.jar import jar_cookie
from addons._lib.names import home_of
from addons.files.download import Downloader
from addons.files.finding import Kinds, is_for_pages
from addons.files.wanted import WantedFiles, check_list

EXTENSION = re.compile(r"[a-z0-9]{1,12}(\.[a-z0-9]{1,12})?")  # as in `tar.gz`


class Files(Addon):
    parallel_scrape = True

    def options(self, parser: ArgumentParser) -> None:
        add, default = parser.add_argument, "output/files"
        add("--download", action="append", default=[], type=str.lower, metavar="pdf,png")
        add("--files", type=Path, default=default, metavar="DIR", help=f"({default})")
        add("--max-file-size", type=crawl.number(0.0), default=math.inf, metavar="MB")
        add("--files-from", action="extend", default=[], type=hosts, metavar="HOST", help="a CDN")

    def setup(self) -> None:
        extensions = words(self.args.download)
        if not (extensions and all(map(EXTENSION.fullmatch, extensions))):
            raise UsageError("the files add-on needs extensions, as in --download pdf,png")
        path = Path(os.path.abspath(self.args.files))
        check_list(path, self.run.state_file)
        Folder(path, "files").close()  # refuse it now, not after the crawl
        self.client = self.run.open_client()
        self.wanted = WantedFiles(self.run, path)
        self.chrome_cookies: dict[tuple[str, str, str], dict[str, Any]] = {}

    @cached_property
    def kinds(self) -> Kinds:
        return Kinds(words(self.args.download))

    def is_named_host(self, url: str) -> bool:
        return crawl.host_of(url) in (crawl.host_of(self.args.start_url), *self.args.files_from)

    def equip(self, fetcher: Any) -> None:
        """A wanted file is not asked for as a page too."""

        def is_file(url: str) -> bool:
            extension = self.kinds.of_url(url)
            return bool(extension) and not is_for_pages(extension) and self.is_named_host(url)

        is_crawlable = self.reader.is_crawlable
        self.reader.is_crawlable = lambda url: is_crawlable(url) and not is_file(url)

    def start(self) -> None:
        store, extensions = self.run.open_store(), self.kinds.extensions
        if not self.run.visited:
            store.put("file kinds", "searched", extensions)
        elif not set(extensions) <= set(store.get("file kinds", "searched") or []):
            crawl.warn("Warning: earlier runs did not look for all these files. Use --fresh.")

    def scrape(self, page: Page) -> None:
        page.extras["files"] = self.kinds.find(page)
        if page.driver:
            found = page.driver.execute_cdp_cmd("Network.getAllCookies", {})
            page.extras["cookies for files"] = found["cookies"]

    def record(self, page: Page) -> None:
        for cookie in page.extras.pop("cookies for files", []):
            self.chrome_cookies[cookie["domain"], cookie["path"], cookie["name"]] = cookie
        for url in page.extras.pop("files", []):
            self.wanted.add(url, page.depth, page.url)
        if page.outcome != "error" and self.may_be_file(page):
            self.wanted.add(page.url, page.depth - 1, page.referrer)

    def may_be_file(self, page: Page) -> bool:
        """Return whether what was taken for a page is a file, or may redirect to one."""
        if page.hops and page.url == page.first_url and page.outcome == "skip":
            return True
        if page.status != 200 or page.is_html:
            return False
        return bool(self.kinds.of_url(page.url) or self.kinds.of_answer(page))

    def after_last_page(self) -> None:
        if self.run.facts.is_offline:
            return
        if not self.run.facts.shares_cookies:  # else the client's are fresher than these
            for cookie in self.chrome_cookies.values():
                self.client.session.cookies.jar.set_cookie(jar_cookie(cookie))
        pages = self.run.open_store().pages("url, depth, target")
        downloader = Downloader(
            self.run,
            self.wanted.folder,
            self.kinds,
            home=home_of(pages, self.args.start_url),
            max_bytes=self.args.max_file_size * 2**20,
            is_allowed_host=lambda url: self.run.is_internal(url) or self.is_named_host(url),
        )
        self.wanted.save_all(downloader)

    def finish(self) -> None:
        self.wanted.finish()


def hosts(text: str) -> list[str]:
    """Read hosts with commas between them, or URLs that are on them."""
    named = [
        word if "://" in word else f"https://{word}" for word in text.replace(",", " ").split()
    ]
    urls = [crawl.resolve(url) for url in named]
    if not (urls and all(urls)):
        raise ArgumentTypeError(f"{text} is not a host, such as cdn.example.com")
    return [crawl.host_of(url) for url in urls]
