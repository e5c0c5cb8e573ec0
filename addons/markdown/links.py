"""Makes links and images absolute, and leaves only those that lead somewhere and say something."""

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from typing import Any

from turbohtml import Element, Text

from addons.markdown.elements import HEADING_TAGS, HEADINGS, elements_after, elements_before
from addons.markdown.writing import IMAGE, printable

Resolve = Callable[[str], str]  # an href's web address, or ""
CONTACT = re.compile("(mailto|tel):", re.IGNORECASE | re.ASCII)
# What is not printable ASCII, or has a meaning in Markdown: "<>\`| and a second ~.
NOT_IN_URL = re.compile(r"[^!#-;=?-\[\]-_a-{}](?<![^~]~)")
BLOCKS = [*HEADING_TAGS, "pre", "table", "blockquote", "ul", "ol"]
PERMALINKS = {"¶", "#", "§", "🔗", "⚓", "↩", "↩\ufe0e", "↑"}
EDIT = re.compile(r"\W*(edit( source| section| this page| on GitHub)?\W*){1,2}", re.IGNORECASE)
BLANK = r"[\s\u200b\ue000-\uf8ff]*"  # icon fonts use the private characters
# The links that need a closer look. Most show by their first letter that they do not.
SUSPECT = re.compile(rf"(?![^\We])({'|'.join([BLANK, EDIT.pattern, *PERMALINKS])})", re.IGNORECASE)
MAX_TOOL_PARTS = 12  # as in [ edit | edit source ]


def tidy_links(content: Any, resolve: Resolve) -> None:
    # Most links of a long page differ only in their fragments.
    locate = cache(partial(url_of, resolve))
    for image in list(content.iter_elements("img")):
        tidy_image(image, locate)
    cards = (block.closest("a") for block in content.iter_elements(BLOCKS))
    for link in dict.fromkeys(filter(None, cards)):
        # A Markdown link cannot hold blocks, so a linked card hands its link to its heading.
        if heading := link.select_one(HEADINGS):
            heading.wrap_children(Element("a", {"href": link.attr("href")}))
        link.unwrap()
    for link in list(content.iter_elements("a")):
        if not SUSPECT.fullmatch(text := link.text.strip()) or is_worth_keeping(link, text):
            make_absolute(link, locate)


def is_worth_keeping(link: Any, text: str) -> bool:
    """Remove a permalink, an "edit", and a link that has neither a text nor a label."""
    if text in PERMALINKS:
        tool = link if "#" in link.attr("href", "#") and not link.select_one("code") else None
    elif EDIT.fullmatch(text):
        tool = tool_beside_heading(link)
    elif link.select_one("img"):
        tool = None
    elif label := label_of(link):
        link.text, tool = label, None
    else:
        link.insert_before(Text(" " if " " in link.text else ""))
        tool = link
    if tool:
        tool.extract()
    return not tool


def make_absolute(link: Any, locate: Resolve) -> None:
    href = link.attr("href")
    address, mark, fragment = (href or "").partition("#")
    if href is None or not (url := locate(address)) or (not address and is_whole_heading(link)):
        link.unwrap()
        return
    attributes = link.attrs
    attributes["href"] = url + mark + NOT_IN_URL.sub(percent_encoded, fragment.strip())
    if "title" in attributes:  # a mere tooltip
        del attributes["title"]


def url_of(resolve: Resolve, href: str) -> str:
    """Return where an href leads, if that is the web, a mailbox or a telephone."""
    url = href.strip() if CONTACT.match(href.strip()) else resolve(href)
    return NOT_IN_URL.sub(percent_encoded, url)


def percent_encoded(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode(errors="replace"))


def tidy_image(image: Any, locate: Resolve) -> None:
    in_set = (image.attr("data-srcset") or image.attr("srcset") or "").split()
    given = image.attr("data-src"), image.attr("src"), *(url.rstrip(",") for url in in_set[:1])
    urls = (locate(url) for url in given if url and url.strip())
    alt = " ".join(printable(image.attr("alt") or "").split())
    if url := next((url for url in urls if url.startswith("http")), ""):
        image.replace_with(Element("img", {"src": url, "alt": IMAGE + alt}))
    else:
        image.replace_with(Text(alt))


def label_of(icon: Any) -> str:
    """Return what a link with no text says that it is, unless it is a permalink or an "edit"."""
    label = printable(icon.attr("aria-label") or icon.attr("title") or "").strip()
    is_tool = icon.attr("href", "#").startswith("#") or EDIT.fullmatch(label)
    return "" if is_tool else label


def is_whole_heading(link: Any) -> bool:
    if link.previous_sibling or link.parent.tag not in (*HEADING_TAGS, "dt"):
        return False
    return not link.next_sibling or len(link.next_sibling.text.strip()) < 2  # a permalink


def tool_beside_heading(link: Any) -> Any:
    """Return an "edit" with the brackets around it, or None if it is part of the text."""
    tool = link
    while (
        tool.parent.parent and tool.parent.tag in ("span", "small", "div") and is_edit(tool.parent)
    ):
        tool = tool.parent
    if tool.parent.tag in HEADING_TAGS:
        return None if is_edit(tool.parent) else tool
    neighbours = [*islice(elements_before(tool), 1), *islice(elements_after(tool), 1)]
    return tool if any(neighbour.tag in HEADING_TAGS for neighbour in neighbours) else None


def is_edit(element: Any) -> bool:
    return bool(EDIT.fullmatch("".join(islice(element.strings, MAX_TOOL_PARTS))))
