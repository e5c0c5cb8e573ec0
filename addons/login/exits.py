"""The URLs that were seen to end the login."""

from collections import defaultdict
from urllib.parse import parse_qsl

REASON = "ends the login"
ENOUGH_ALIKE = 3  # a site may have two ways out, such as `?do=leave` and `?do=switch`

Query = frozenset[tuple[str, str]]


class Exits:
    """Each page may have its own, as in `/bye?next=/shop`. A few of them stand for the rest."""

    def __init__(self) -> None:
        self.queries: dict[str, set[Query]] = defaultdict(set)  # by shape
        self.shared: dict[str, Query] = {}  # what those have in common

    def add(self, url: str) -> None:
        shape, query = split(url)
        self.shared[shape] = self.shared.get(shape, query) & query
        self.queries[shape].add(query)

    def __contains__(self, url: str) -> bool:
        if not self.queries:
            return False
        shape, query = split(url)
        known = self.queries.get(shape, set())
        return query in known or (len(known) >= ENOUGH_ALIKE and self.shared[shape] <= query)


def split(url: str) -> tuple[str, Query]:
    """Return a URL's shape, which is all but its query's values, and its query."""
    path, _, text = url.partition("?")
    query = frozenset(parse_qsl(text, keep_blank_values=True))
    return f"{path}?{'&'.join(sorted(name for name, _ in query))}", query
