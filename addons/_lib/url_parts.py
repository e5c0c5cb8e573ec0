"""The parts of a URL that is in the crawl's normal form."""


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def segments_of(url: str) -> list[str]:
    """Return the path's segments. The last is "" if the path ends in a slash."""
    return url.partition("?")[0].split("/")[3:]
