"""The flag that `report`, `check` and `urls` share."""

from argparse import ArgumentParser
from typing import Any

from addons._lib.flags import add_shared

EXIT_BROKEN = 3


def add_flag(parser: ArgumentParser) -> None:
    text = (
        f"exit with {EXIT_BROKEN} if a URL is broken or no page was read. Without check, every"
        " failed page is broken. With check, so is a dead image, anchor or external link, but not"
        " a page that only turns us away"
    )
    add_shared(parser, "--fail-on-broken", action="store_true", help=text)


def working_pages(store: Any, is_only_listed: bool) -> int:
    """Return how many pages were read. Of a list's URLs, a file that is there counts too."""
    return sum(
        page["outcome"] == "visit"
        or page["fault"] == "scrape"
        or (is_only_listed and page["status"] == 200 and not page["hops"])
        for page in store.pages("outcome, fault, status, hops")
    )


def reason_to_fail(pages_read: int, broken: int, unverified: int = 0) -> str:
    for count, verdict in (broken, "broken"), (unverified, "unverified"):
        if count:
            return f"1 URL is {verdict}" if count == 1 else f"{count} URLs are {verdict}"
    return "" if pages_read else "no page was read"
