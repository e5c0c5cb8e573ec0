"""Writes URLs as a sitemap, or as several and their index, by the rules of sitemaps.org."""

from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from urllib.parse import quote

from addons._lib.url_parts import origin_of
from addons._lib.whole_files import FileSet

MAX_URLS, MAX_BYTES, MAX_URL_LENGTH = 50_000, 50 * 2**20, 2047
HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n<{} xmlns="{}">\n'
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def write_sitemap(path: Path, urls: list[str], site_url: str) -> int:
    """Return how many sitemaps it took. An index expects them at the top of the site."""
    parts = list(split(entry("url", url) for url in urls))
    with FileSet() as files:

        def write(path: Path, root: str, entries: list[str]) -> None:
            with files.open(path) as file:
                file.write(document(root, entries))

        if len(parts) == 1:
            write(path, "urlset", parts[0])
        else:
            index = []
            for number, entries in enumerate(parts, 1):
                write(part := path.with_stem(f"{path.stem}-{number}"), "urlset", entries)
                index.append(entry("sitemap", f"{origin_of(site_url)}/{quote(part.name)}"))
            write(path, "sitemapindex", index)
    return len(parts)


def split(entries: Iterable[str]) -> Iterator[list[str]]:
    """The crawl's URLs are in ASCII, so a character is a byte."""
    room = MAX_BYTES - len(document("urlset", []))
    part, size = list[str](), 0
    for line in entries:
        if len(part) == MAX_URLS or size + len(line) > room:
            yield part
            part, size = [], 0
        part.append(line)
        size += len(line)
    yield part


def entry(tag: str, url: str) -> str:
    return f"<{tag}><loc>{escape(url)}</loc></{tag}>\n"


def document(root: str, entries: list[str]) -> str:
    return f"{HEAD.format(root, NAMESPACE)}{''.join(entries)}</{root}>\n"
