"""Drops what the pages of a site repeat, where no landmark says what their content is.

It works on the blocks of the Markdown: paragraphs, lists, tables, headings and code.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable

SAMPLE = 200  # pages: enough to tell what most of them have
MIN_PAGES = 3  # two pages that share their text are more likely one page twice
MAX_BAR_TEXT = 300  # characters besides the links, such as the titles of the neighbouring pages
BLOCK = re.compile(
    r"""(`{3,}) [^`\n]*\n (?:.*\n)*? \1$  # code, or
    | .+ (?: \n(?!```).+ | \n+[ ].* )*    # lines up to a blank one, and what is indented under them
    """,
    re.MULTILINE | re.VERBOSE,
)
LABEL = r"[^\[\]\\]*(?:\\.[^\[\]\\]*)*"
TARGET = r"\((?:<[^>\n]*>|[^\s()\\]*(?:(?:\\.|\([^\s()]*\))[^\s()\\]*)*)\)"
LINK = re.compile(rf"\[(?<!\\\[)({LABEL})\]{TARGET}")
IMAGE = re.compile(rf"!\[{LABEL}\]({TARGET})")
WORD = re.compile(r"\w+")
FOOT = 12  # the last blocks of a page, where it may say when it was changed
MAX_DATED_TEXT = 300  # characters in a line such as "Last updated on ..."
DATE = re.compile(r"\b(19|20)\d\d\b|\b\d\d?[./]\d\d?[./]\d\d\b|\w ago\b")
DATE_PART = re.compile(
    r"""\d+ (\.?\ [^\W\d]+\.?\ \d{4})? (st|nd|rd|th)? | \b([ap]m|\w+\ ago|utc|gmt|[a-z]{1,2}[sd]t)\b
    | \b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*""",
    re.VERBOSE | re.IGNORECASE,
)


class Repeats:
    """Knows the texts and the menu entries that many of a site's pages have."""

    def __init__(self, pages: Iterable[str]) -> None:
        texts, entries, seen = Counter[str](), Counter[str](), set[frozenset[str]]()
        for markdown in pages:
            blocks = [split_at_links(block) for block in blocks_of(markdown)]
            if (distinct := frozenset(map(text_of, blocks))) not in seen:
                seen.add(distinct)  # one page under several URLs counts once
                texts.update(distinct | {without_date(text_of(last)) for last in blocks[-FOOT:]})
                entries.update({entry for pieces in blocks for entry in entries_of(pieces)})
        self.texts = found_on(texts, len(seen) / 2)
        self.entries = found_on(entries, len(seen) / 4)  # sections have menus of their own

    def drop_from(self, markdown: str) -> str:
        kept, is_kept, blocks = list[str](), False, blocks_of(markdown)
        for end in (0, -1):
            if blocks and self.is_short_bar(blocks[end]):
                del blocks[end]
        for block in reversed(blocks):
            # Many pages have a section "Examples". But a top heading that all have is the site's.
            is_subheading = is_kept and block.startswith("##")
            is_kept = is_subheading or not self.is_repeated(block, is_at_foot=not kept)
            if is_kept:
                kept.append(block)
        return "\n\n".join(reversed(kept)) or markdown

    def is_repeated(self, block: str, is_at_foot: bool) -> bool:
        if "```" in block or block.startswith(("<t", "</t")):
            return False  # code is content, and a table needs all its tags
        pieces = split_at_links(block)
        text = without_date(text_of(pieces)) if is_at_foot else text_of(pieces)
        return text in self.texts or (len(pieces) > 3 and self.is_bar(pieces))

    def is_bar(self, pieces: list[str]) -> bool:
        """Return whether most of a block's links, and two at least, are common menu entries."""
        labels = pieces[1::2]
        common, too_few = self.entries.intersection(labels), max(1, len(labels) / 2)
        return len(common) > too_few and len(common & entries_of(pieces)) > too_few

    def is_short_bar(self, block: str) -> bool:
        """The first page has only a "Next" in the table that the others fill with links."""
        if not block.startswith("|"):
            return False
        pieces = split_at_links(block)
        is_short = sum(map(len, set(WORD.findall(text_of(pieces))))) <= MAX_BAR_TEXT
        return is_short and len(pieces) > 1 and self.entries.issuperset(pieces[1::2])


def sample_of(urls: Iterable[str]) -> list[str]:
    """Choose pages from all over the site, and the same ones each time."""
    return sorted(urls, key=lambda url: zlib.crc32(url.encode()))[:SAMPLE]


def found_on(counts: Counter[str], pages: float) -> set[str]:
    return {text for text, count in counts.items() if count >= max(MIN_PAGES, pages)}


def blocks_of(markdown: str) -> list[str]:
    return [found[0] for found in BLOCK.finditer(markdown)]


def split_at_links(block: str) -> list[str]:
    """Return text and links' labels in turn. Targets are left out: each "Next" leads elsewhere."""
    return LINK.split(IMAGE.sub(r"\1", block) if "![" in block else block)


def text_of(pieces: list[str]) -> str:
    return "".join(pieces).replace("*", "")  # a menu may show the current page in bold


def without_date(text: str) -> str:
    """Return what a short text with a date has in common with the same text on another day."""
    if len(text) > MAX_DATED_TEXT or not DATE.search(text) or text.startswith(("#", "|")):
        return text
    words = WORD.findall(DATE_PART.sub("", text))
    return f"{' '.join(words)} DATE" if words else text


def entries_of(pieces: list[str]) -> set[str]:
    """Return the labels of the links with no word beside them, if the block could be a menu."""
    texts, labels = pieces[::2], pieces[1::2]
    if len(labels) < 2 or sum(map(len, set(WORD.findall(" ".join(texts))))) > MAX_BAR_TEXT:
        return set()
    return {
        label
        for before, label, after in zip(texts, labels, texts[1:], strict=False)
        if not (before.rstrip(" ")[-1:].isalnum() or after.lstrip(" ")[:1].isalnum())
        and not label.endswith(":")  # the name of a field, such as "Syntax:"
    }
