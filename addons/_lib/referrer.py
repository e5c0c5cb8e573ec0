"""What a request says about the page that led to it."""

from addons._lib.url_parts import origin_of

MAX_LENGTH = 4096


def referer(page_url: str, url: str) -> str:
    """Return the Referer header by a browser's default policy, or "" for none."""
    if not page_url or (page_url.startswith("https:") and url.startswith("http:")):
        return ""
    page_url = page_url.partition("#")[0]
    is_whole = origin_of(page_url) == origin_of(url) and len(page_url) <= MAX_LENGTH
    return page_url if is_whole else f"{origin_of(page_url)}/"


def may_want_referer(url: str, status: int) -> bool:
    """Return whether the crawl, which sends none, may have met a guard against hotlinking."""
    return status == 403 and not url.endswith(("/", ".html", ".htm"))
