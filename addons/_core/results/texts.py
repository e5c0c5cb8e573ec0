"""Notes what a sample of the pages says, so that one text in place of them all is noticed."""

import heapq
import re
import zlib
from typing import NamedTuple

SAMPLE = 50  # pages, which is enough to tell whether most are alike
MAX_HTML = 2**20  # characters, which is enough to tell pages apart
# Each branch runs to its closing mark or to the end of the page, so the time stays linear.
MARKUP = re.compile(
    r"<(?:(script|style)\b.*?(?:</\1[^>]*>|\Z)|!--.*?(?:-->|\Z)|[^>]*>?)", re.IGNORECASE | re.DOTALL
)
# A word with a digit or a slash, such as a time, an id or a path. One kind of mark is found faster.
DIGITS_AS_SLASHES = bytes.maketrans(b"0123456789", b"/" * 10)
VARYING = re.compile(rb" [^ /]*+/[^ ]*+")


class Text(NamedTuple):
    exact: int  # a hash of it
    loose: int  # one without what a holding page may vary
    length: int


def text_of(html: str) -> Text:
    text = b" ".join(MARKUP.sub(" ", html[:MAX_HTML]).encode(errors="replace").split())
    steady = VARYING.sub(b"", b" " + text.translate(DIGITS_AS_SLASHES))
    return Text(zlib.crc32(text), zlib.crc32(steady), len(text))


def rank_of(key: str) -> int:
    """Return a URL's place in the order by which samples are taken. Each run has the same."""
    return zlib.crc32(key.encode(errors="replace"))


class Sampler:
    """Picks each page that is among the first by rank so far, which is ever fewer of them."""

    def __init__(self) -> None:
        self.negated_ranks: list[int] = []  # a heap, so the highest rank is on top

    def takes(self, key: str) -> bool:
        entry = -rank_of(key)
        if len(self.negated_ranks) < SAMPLE:
            heapq.heappush(self.negated_ranks, entry)
            return True
        return heapq.heappushpop(self.negated_ranks, entry) != entry
