"""Shows in Markdown's own means what a site shows by style: notes, terms and line breaks."""

import re
from functools import lru_cache
from typing import Any

from turbohtml import Element, Text

from addons.markdown.elements import HEADING_TAGS, children, class_words, make_title
from addons.markdown.writing import as_title

# The first words may end a class name, as in `theme-admonition`. The others must start it, or
# follow a word for a box, since `text-warning` is only a colour.
NOTE_CLASS = re.compile(
    r"""(.*[-_])? (admonition|callout|alert|notice|note|custom-block)
    | (.*(aside|callout|notice|box|message)[-_]+)?
      (note|warning|tip|hint|caution|important|danger|attention) (-?(box|block|card))?""",
    re.VERBOSE,
)
NOTE_ROLES = ("note", "alert", "doc-notice", "doc-tip")
TITLE_WORDS = {"title", "heading", "header", "label"}
KEPT_SPACE = re.compile(r"white-space\s*:\s*(pre-wrap|pre-line|pre|break-spaces)", re.IGNORECASE)


def is_note(box: Any) -> bool:
    if not (has_note_class(box.attr("class") or "") or box.attr("role") in NOTE_ROLES):
        return False
    return "footnote" not in class_words(box) and not box.select_one("h1")


@lru_cache(1024)
def has_note_class(classes: str) -> bool:
    return any(map(NOTE_CLASS.fullmatch, classes.split()))


def quote_if_note(box: Any) -> None:
    """Turn a note into a block quote that starts with its title."""
    if not is_note(box):
        return
    is_in_wrapper = box.parent.tag == "blockquote" and box.matches(":only-child")
    box.tag = "div" if is_in_wrapper else "blockquote"
    first = next((child for child in children(box) if child.text.strip()), None)
    if first and (first.tag in (*HEADING_TAGS, "summary") or class_words(first) & TITLE_WORDS):
        make_title(first)
    elif title := box.attr("data-title") or box.attr("aria-label"):
        box.insert(0, as_title(title))


def mark_term(term: Any) -> None:
    term.wrap_children(Element("strong"))


def keep_line_breaks(element: Any) -> None:
    """Site builders keep the white space of prose. Only `pre` on several lines is code."""
    style = KEPT_SPACE.search(element.attrs.pop("style"))  # or turbohtml would take it for code
    if not style or element.tag == "pre" or "\n" not in element.text.strip():
        return
    if element.tag == "code" or (style[1] == "pre" and not element.select_one("a, p, div")):
        element.tag = "pre"
        return
    texts: list[Any] = [node for node in element.descendants if type(node) is Text]
    for text in texts:
        if "\n" in text.data and text.data.strip() and not text.parent.closest("pre"):
            first, *others = text.data.split("\n")
            text.data = first
            text.insert_after(*(node for line in others for node in (Element("br"), Text(line))))
