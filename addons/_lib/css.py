"""Finds the URLs that a browser may load for a style sheet or a style attribute."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

# Not `behavior`, `_background` and the other properties that only old browsers know.
LOADING_PROPERTY = re.compile(
    r"--|(-webkit-)?(background|border-image|list-style|mask|box-reflect|content|cursor|src"
    r"|shape-outside|offset|clip-path|filter|backdrop-filter|fill|stroke|marker)\b"
)
OLD_FONT = re.compile(r"[^?#]*\.(eot\b|svg#)", re.IGNORECASE)  # offered, but no longer loaded
MENTION = re.compile(r"url\(|image-set\(|@import|\\", re.IGNORECASE)
# A rule with no string, comment or escape in it. Nearly all are such, and few name a URL.
PLAIN_RULE = re.compile(r"""(?<=\})[^{}"'\\/@]*\{[^{}"'\\/]*\}""")
HUGE_NUMBER = re.compile(r"(?<!\d)\d{4000,}")  # int() refuses these


class Reference(NamedTuple):
    href: str
    name: str  # "@import", or the property in whose value it stands


def references(css: str) -> tuple[Reference, ...]:
    """Return what a style sheet, or a list of declarations, refers to."""
    if not MENTION.search(css):
        return ()
    # tinycss2 is slow, so it gets only the rules that matter, and a site's pages repeat those.
    css = PLAIN_RULE.sub(lambda rule: rule[0] if MENTION.search(rule[0]) else "", css)
    return parse(css) if len(css) < 100_000 else parse.__wrapped__(css)


@lru_cache(256)
def parse(css: str) -> tuple[Reference, ...]:
    tokens = tinycss2.parse_component_value_list(HUGE_NUMBER.sub("0", css), skip_comments=True)
    # Old pages hide their CSS between <!-- and -->, which mean nothing at the top level.
    rules = contents([token for token in tokens if token not in ("<!--", "-->")])
    found = [Reference(href, "@import") for href in imports(rules)]
    for declaration in declarations(rules):
        if LOADING_PROPERTY.match(name := declaration.lower_name):
            for href in urls(declaration.value):
                if not (name == "src" and OLD_FONT.match(href)):
                    found.append(Reference(href, declaration.name if name[:2] == "--" else name))
    return tuple(found)


def contents(tokens: list[Any]) -> list[Any]:
    return list(tinycss2.parse_blocks_contents(tokens, skip_whitespace=True))


def imports(rules: list[Any]) -> Iterator[str]:
    """Yield what is imported. That counts only ahead of the first rule that has a block."""
    for rule in rules:
        if getattr(rule, "content", None) is not None:
            return
        if rule.type == "at-rule" and rule.lower_at_keyword == "import":
            first = [token for token in rule.prelude if token.type != "whitespace"][:1]
            yield from urls(first, takes_strings=True)


def declarations(rules: list[Any]) -> Iterator[Any]:
    """Yield those of every block. A rule's prelude, such as that of @supports, loads nothing."""
    waiting = rules[::-1]  # no recursion, since blocks may nest to any depth
    while waiting:
        if (node := waiting.pop()).type == "declaration":
            yield node
        elif getattr(node, "content", None):
            waiting += contents(node.content)[::-1]


def urls(value: list[Any], takes_strings: bool = False) -> Iterator[str]:
    """Yield a value's URLs. A string is one only right within url() or image-set()."""
    waiting = [(token, takes_strings) for token in reversed(value)]
    while waiting:
        token, is_url = waiting.pop()
        if token.type == "url" or (token.type == "string" and is_url):
            yield token.value
        elif token.type == "function":
            takes_strings = token.lower_name in ("url", "image-set", "-webkit-image-set")
            waiting += [(argument, takes_strings) for argument in reversed(token.arguments)]
