"""The hrefs in a page: one pattern picks the link tags, and BeautifulSoup reads only those."""

import re
from collections.abc import Iterator
from html.entities import html5
from string import whitespace
from typing import Any

# Building a page's whole tree is many times slower than stepping through it with this pattern.
# Each branch runs to its closing mark or to the end of the page, so the time stays linear.
# The bounds of 999 keep the memory small.
ATTRIBUTE = r"""[^\s/>][^\s/>=]*(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*))?"""
ATTRIBUTES = rf"(?:[\s/]*{ATTRIBUTE}){{0,999}}[\s/]*"
BEFORE_HREF = rf"(?:[\s/]*(?!href[\s/>=]){ATTRIBUTE}){{0,999}}[\s/]*"
NAME_ENDS = r"(?=[\s/>])"
RAW_TEXT = "script|style|title|textarea|template|iframe|noembed|noframes|xmp|plaintext"
COMMON_TAG = r'<(?:/[a-z]+|(?:span|code|em|li|p|div|td|tr|dt|dd|ul)(?:\ class="[^"]*")?)>'
MARKUP = re.compile(
    rf"""<(?:
      (?P<name>a|base) {NAME_ENDS} {BEFORE_HREF}        # a link,
        (?P<href>{ATTRIBUTE})? {ATTRIBUTES}             #   with its first href,
        (?P<closed>>?)                                  #   unless the page ends inside it
    | (?:title|style)\s*/>                              # empty, in inline SVG
    | (?P<raw>{RAW_TEXT}) {NAME_ENDS} {ATTRIBUTES}      # an element whose content is only text,
        .*? (?=</(?P=raw){NAME_ENDS}|\Z)                #   up to its end tag
    | /?[a-z][^\s/>]* {ATTRIBUTES}                      # any other tag
    | !--(?:-?>|.*?(?:--!?>|\Z))                        # a comment
    | [!?/][^>]*                                        # a doctype or stray markup
    ) (?-i:[^<]*{COMMON_TAG}){{0,999}}                  # a shortcut, which halves the time
    """,
    re.ASCII | re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
BASE_TAG = re.compile("<base", re.IGNORECASE)
FRAGMENT = re.compile(r"""#(?<!&#)[^"'>]+""")  # most links of a long page differ only here
ENTITY = re.compile("&([A-Za-z0-9]+[;=]?|#[0-9]{99})")
MAX_KNOWN = 4096
known_tags: dict[str, str] = {}  # with their hrefs. The pages of a site share most of their links


def find_hrefs(html: str) -> dict[str, list[str]]:
    """Return the hrefs of a page's `a` tags and of its `base` tags, as far as their fragments."""
    hrefs = {tag: known_tags.get(tag, "") for tag in link_tags(html)}
    if new := [tag for tag, href in hrefs.items() if not href]:
        hrefs.update(zip(new, read_hrefs(new), strict=True))
        if len(known_tags) > MAX_KNOWN:
            known_tags.clear()
        known_tags.update({tag: hrefs[tag] for tag in new[:MAX_KNOWN] if len(tag) < 200})
    return {
        "a": [href for tag, href in hrefs.items() if tag.startswith("<a")],
        "base": [href for tag, href in hrefs.items() if tag.startswith("<base")],
    }


def link_tags(html: str) -> Iterator[str]:
    """Boil a page down to its `a` and `base` tags, each with its href alone."""
    found = [(name, href) for name, href, closed, _ in MARKUP.findall(html) if href and closed]
    for name, href in dict.fromkeys(found):
        value = href.partition("=")[2].lstrip(whitespace).replace("\0", "\ufffd")
        if not value.startswith(('"', "'")):  # html.parser would end it at any Unicode space
            value = '"' + value.replace('"', "&quot;") + '"'
        yield f"<{name.lower()} href={FRAGMENT.sub('#', value)}>"


def read_hrefs(tags: list[str]) -> list[str]:
    """Return each tag's href."""
    from bs4 import BeautifulSoup

    hrefs: Any = Hrefs()
    BeautifulSoup(keep_ampersands("".join(tags)), "html.parser", parse_only=hrefs)
    return list(hrefs.found)


def keep_ampersands(markup: str) -> str:
    """Python would take the `&copy=1` in a query for an entity, which a browser does not."""
    return ENTITY.sub(lambda match: match[0] if match[1] in html5 else f"&amp;{match[1]}", markup)


class Hrefs:
    """A strainer that notes each href that BeautifulSoup reads, and spares it building a tree."""

    def __init__(self) -> None:
        from bs4.filter import SoupStrainer

        self.strainer = SoupStrainer(True)
        self.found: list[str] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self.strainer, name)

    def allow_tag_creation(self, nsprefix: str | None, name: str, attrs: Any) -> bool:
        self.found.append(attrs.get("href", ""))
        return False
