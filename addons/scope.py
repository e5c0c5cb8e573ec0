"""Narrow or widen the crawl.

Run:
    python crawl.py https://example.com --with scope --include /docs/ --skip-ext zip,mp4
"""

import re
from argparse import ArgumentParser, ArgumentTypeError
from http.cookiejar import DefaultCookiePolicy
from typing import Any

import crawl
from addons import Addon, Page
from addons._urls import segments_of


class Scope(Addon):
    def options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--subdomains", action="store_true", help="crawl the host's subdomains")
        repeatable: list[tuple[str, Any, str, str]] = [
            ("--include", pattern, "REGEX", "only URLs that match one of these"),
            ("--exclude", pattern, "REGEX", "no URL that matches one of these"),
            ("--skip-ext", str.lower, "zip,mp4", "no path with these extensions"),
            ("--only-ext", str.lower, "html,php", "only paths with these extensions, or with none"),
            ("--content-type", str.lower, "TYPE", "read pages of this type too"),
        ]
        for flag, kind, metavar, text in repeatable:
            parser.add_argument(
                flag, action="append", default=[], type=kind, metavar=metavar, help=text
            )

    def setup(self) -> None:
        self.skip, self.only = words(self.args.skip_ext), words(self.args.only_ext)

    def equip(self, fetcher: Any) -> None:
        crawl.HTML_TYPES.extend(words(self.args.content_type))
        crawl.IGNORED_EXTENSIONS.difference_update(words(self.args.only_ext))
        if self.args.subdomains and hasattr(fetcher, "allowed"):  # where Chrome may navigate
            fetcher.allowed = [place.replace(".", "", 1) for place in fetcher.allowed]

    def configure(self, session: Any) -> None:
        """Python would send a cookie that names no domain to subdomains too. Browsers don't."""
        strict = DefaultCookiePolicy.DomainStrictNonDomain
        session.cookies.jar.set_policy(DefaultCookiePolicy(strict_ns_domain=strict))

    def owns(self, url: str) -> bool:
        return bool(self.args.subdomains) and crawl.host_of(url).endswith(f".{self.run.host}")

    def reject(self, url: str, depth: int) -> str | None:
        if depth == 0:  # the start URL, and wherever it redirects
            return None
        if any(regex.search(url) for regex in self.args.exclude):
            return "--exclude"
        if self.args.include and not any(regex.search(url) for regex in self.args.include):
            return "--include"
        name = segments_of(url)[-1].lower()
        if name.endswith(tuple(f".{extension}" for extension in self.skip)):
            return "--skip-ext"
        has_extension = re.search(r"\.\d*[a-z][a-z\d]*$", name)  # `v1.2` has none
        if self.only and has_extension and not name.endswith(tuple(f".{e}" for e in self.only)):
            return "--only-ext"
        return None

    def scrape(self, page: Page) -> None:
        if "xml" in page.content_type:  # read as HTML, `<script/>` would hide all that follows
            page.html = re.sub(r"<(script|textarea|iframe)\b([^<>]*)/>", r"<\1\2></\1>", page.html)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise ArgumentTypeError(f"{text} is no regular expression: {error}") from None


def words(values: list[str]) -> set[str]:
    """Split `zip,.mp4, *.gz` into bare words."""
    return {word.lstrip("*.") for word in re.findall(r"[^,\s]+", ",".join(values))}
