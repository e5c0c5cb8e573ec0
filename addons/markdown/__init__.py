"""Save each page's content as Markdown, with an llms.txt index: for search, or a language model.

Run:
    python crawl.py https://example.com --with markdown --markdown docs --content article

Needs: pip install turbohtml
"""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import turbohtml

import crawl
from addons import Addon, Page
from addons._lib.folder import Folder, NotOurs
from addons._lib.names import home_of, page_name
from addons.markdown.content import LANDMARK, as_link, as_text, find_content, to_markdown
from addons.markdown.repeats import Repeats, sample_of

NOT_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")  # though JSON allows them


class Markdown(Addon):
    parallel_scrape = True

    def options(self, parser: ArgumentParser) -> None:
        add, default = parser.add_argument, "output/markdown"
        add("--markdown", type=Path, default=default, metavar="DIR", help=f"({default})")
        add("--content", type=selector, metavar="CSS", help="the part of each page to keep")

    def setup(self) -> None:
        Folder(self.args.markdown, "markdown").close()  # refuse it now, not after the crawl
        self.store = self.run.open_store()
        self.run.markdown = lambda: ((url, as_file(url, one)) for url, one in self.documents())

    def start(self) -> None:
        done = self.store.pages("url, outcome, content_type")
        pages = (one for one in done if one["outcome"] == "visit" and "html" in one["content_type"])
        if any(self.store.get("markdown", page["url"]) is None for page in pages):
            crawl.warn(
                "Warning: pages that were crawled without markdown get no file. Use --fresh."
            )

    def scrape(self, page: Page) -> None:
        for css in filter(None, [self.args.content, LANDMARK, "body"]):
            if parts := find_content(page, css):
                break
        title = page.tree.select_one("title:not(svg title, template title)")
        page.extras["markdown"] = {
            "title": " ".join(title.text.split()) if title else "",
            "found_by": "--content" if css == self.args.content else css,
            "text": "\n\n".join(to_markdown(page, part) for part in parts),
        }

    def record(self, page: Page) -> None:
        if document := page.extras.pop("markdown", None):
            self.store.put("markdown", page.url, document)
            if document["found_by"] == "body":
                self.store.put("markdown bodies", page.url, True)

    def finish(self) -> None:
        """Write the files only now, since it takes the whole site to tell what it repeats."""
        self.home = home_of(self.store.pages("url, depth, target"), self.args.start_url)
        try:
            with closing(Folder(self.args.markdown, "markdown")) as folder:
                written = list(self.write_pages(folder))
                write(folder, "llms.txt", self.index(written))
                self.remove_gone_pages(folder)
        except OSError as error:
            sys.exit(f"Cannot write to {self.args.markdown}: {error.strerror or error}")
        crawl.warn(f"Markdown: {len(written)} pages in {self.args.markdown}")

    def documents(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each page's URL and document, without what the site repeats."""
        sample = sample_of(url for url, _ in self.store.findings("markdown bodies"))
        repeats = Repeats(self.store.get("markdown", url)["text"] for url in sample)
        for url, document in self.store.findings("markdown"):
            if document["found_by"] == "body":
                document["text"] = repeats.drop_from(document["text"])
            yield url, document

    def write_pages(self, folder: Folder) -> Iterator[tuple[str, str]]:
        """Yield the file name and the title of each page that is written."""
        unmatched = []
        for url, document in self.documents():
            if self.args.content and document["found_by"] != "--content":
                unmatched.append(url)
            if write(folder, name := page_name(url, self.home, ".md"), as_file(url, document)):
                yield name, document["title"] or url
        if unmatched:
            count, example = len(unmatched), unmatched[0]
            crawl.warn(f"Warning: --content matches nothing on {count} pages, such as {example}")

    def index(self, written: list[tuple[str, str]]) -> str:
        site = (self.store.get("markdown", self.home) or {}).get("title") or self.run.host
        lines = [f"# {as_text(site)}", "", "## Pages", ""]
        lines += (f"- {as_link(title, quote(name))}" for name, title in written)
        return "\n".join(lines) + "\n"

    def remove_gone_pages(self, folder: Folder) -> None:
        for page in self.store.pages("url, status"):
            if page["status"] in (404, 410):
                with suppress(NotOurs):
                    folder.remove(page_name(page["url"], self.home, ".md"))


def as_file(url: str, document: dict[str, Any]) -> str:
    head = f"---\nurl: {in_yaml(url)}\ntitle: {in_yaml(document['title'])}\n---\n"
    return f"{head}\n{document['text']}\n"


def write(folder: Folder, name: str, text: str) -> bool:
    try:
        folder.write(name, [text.encode(errors="replace")])
    except NotOurs as problem:
        crawl.warn(f"Warning: a file is not written: {problem}.")
        return False
    return True


def in_yaml(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return NOT_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def selector(css: str) -> str:
    try:
        turbohtml.parse("<p>").select(css)
    except ValueError:
        raise ArgumentTypeError(f"{css} is not a CSS selector") from None
    return css
