"""The elements of a turbohtml tree that count, and their text as a browser shows it."""

import copy
from typing import Any

import turbohtml

PLAIN = turbohtml.PlainText(bullet="")
UNSEEN = "[hidden], template, noscript, svg title"


def select(node: Any, css: str) -> list[Any]:
    """Return a selector's matches, but for those in a <template>, which are not on the page."""
    return list(node.select(f":is({css}):not(template *)"))


def shown_text(element: Any) -> str:
    """Return the text without scripts, styles and hidden parts, its white space collapsed."""
    if element.select_one(UNSEEN):
        element = copy.deepcopy(element).remove(UNSEEN)  # the tree is shared, so it stays as it is
    return " ".join(element.to_text(PLAIN).split())


def own_texts(node: Any, css: str) -> list[str]:
    """Return each match's text without that of the matches within it, so none comes twice."""
    matches = select(node, css)
    matched, texts = set(matches), list[str]()
    while len(texts) < len(matches):
        outer = matches[len(texts)]
        inside = [element in matched for element in outer.select("*")]
        family = [outer]
        if any(inside):
            family = [twin := copy.deepcopy(outer)]
            family += [
                one for one, is_match in zip(twin.select("*"), inside, strict=True) if is_match
            ]
            for element in reversed(family[1:]):
                element.extract()
        texts += map(shown_text, family)
    return texts
