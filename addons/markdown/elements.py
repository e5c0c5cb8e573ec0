"""Small questions about elements, which the other modules' rules share."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from turbohtml import Element

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
HEADINGS = ", ".join(HEADING_TAGS)
MARKED = "b, strong, i, em, s, del, strike, code, kbd, samp, sup, sub, q"
WORD = re.compile(r"[A-Z]?[a-z]+")


def children(element: Any, *tags: str) -> list[Any]:
    """Return the child elements with these tags, or all of them."""
    found = [child for child in element.children if type(child) is Element]
    return [child for child in found if child.tag in tags] if tags else found


def elements_after(node: Any) -> Iterator[Any]:
    return (sibling for sibling in node.next_siblings if type(sibling) is Element)


def elements_before(node: Any) -> Iterator[Any]:
    return (sibling for sibling in node.previous_siblings if type(sibling) is Element)


def class_words(element: Any) -> frozenset[str]:
    """Split `tab-list tabItem` into tab, list and item. Sites agree on words, not on names."""
    return words_in(element.attr("class") or "")


@lru_cache(1024)
def words_in(classes: str) -> frozenset[str]:
    return frozenset(word.lower() for word in WORD.findall(classes))


def free_from_marks(block: Any) -> None:
    """Unwrap the emphasis or code around a block, since their marks hold only a line."""
    while (marked := block.closest(MARKED)) and marked.parent:
        marked.unwrap()


def make_title(element: Any) -> None:
    """Turn an element into a bold line, unless it is or holds a heading."""
    if element.tag not in HEADING_TAGS:
        element.tag = "div"
        if not element.select_one(HEADINGS):
            for line in children(element, "p") or [element]:
                line.wrap_children(Element("strong"))
