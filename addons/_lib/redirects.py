"""Reads the redirect in an answer that the script has not judged."""

import crawl

STATUSES = (301, 302, 303, 307, 308)


def location_of(answer: crawl.Page) -> str:
    """Return a redirect's Location, with its bytes escaped as a browser escapes them. Or ""."""
    location = answer.headers.get("location", "") if answer.status in STATUSES else ""
    return str(crawl.escape(location, crawl.NOT_ASCII, "latin-1"))


def redirect_target(answer: crawl.Page) -> str:
    """Return the web URL that an answer redirects to, or ""."""
    location = location_of(answer)
    return location and crawl.resolve(location, answer.url)
