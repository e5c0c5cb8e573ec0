"""Tells links that do something, such as "log out" or "delete", from links that show something."""

import re
from argparse import ArgumentParser
from itertools import pairwise
from urllib.parse import parse_qsl, unquote

from addons._lib.flags import add_shared
from addons._lib.url_parts import segments_of

# MediaWiki puts a namespace first, as in `Special:UserLogout`.
LEAVING = r"(?:\w+:)?(?:do|user|account|customer)?[-_]?(?:log|sign)[-_ ]?(?:out|off)"
CHANGING = (
    r"(?:(?:bulk|mass)[-_]?)?"
    r"(?:del|delete|destroy|remove|erase|purge|(?:un)?trash|(?:de)?activate|(?:en|dis)able|revoke"
    r"|(?:un)?approve|(?:un)?spam|(?:un)?publish|unsubscribe|cancel|reset|restore|revert|uninstall)"
    r"(?:[-_]?(?:all|selected|account|user|post|comment|item))?"
)
ACTION = re.compile(f"{LEAVING}|{CHANGING}", re.IGNORECASE)
PROGRAM = re.compile(r"\.(?:php|aspx?|ashx|jsp|do|action|cgi)$")
# `delete.php` is a program, but `delete.html` is a page about deleting.
ACTION_FILE = re.compile(
    rf"(?:{LEAVING})(?:\.\w+)?|(?:{CHANGING})(?:{PROGRAM.pattern})?", re.IGNORECASE
)
TOKEN_NAME = re.compile(
    r".*(?:csrf|xsrf).*|(?:.*[-_]|_?wp)?nonce|.*(?-i:Nonce)|_?token|sesskey|form_?(?:key|token)"
    r"|authenticity_token|_*requestverificationtoken",
    re.IGNORECASE,
)

# ---- Editors and "new" forms. Their words are also ordinary ones, so their place counts. ----

VERB = "(?:edit|add|create|new)"
THING = "(?:post|(?:sub)?page|article|entry|item|topic|comment|media|link|user|profile|account)"
EDITOR = re.compile(f"{VERB}(?:[-_]?{THING})?|{THING}[-_]?{VERB}", re.IGNORECASE)
ADMINS_EDITOR = re.compile(r"(?:\w+-)?editor|customize")  # elsewhere, these may be content
COMMAND_NAME = re.compile("(?:ve)?action|act|do|op|cmd|task|mode|layout", re.IGNORECASE)
ROUTE_NAME = re.compile("route|path|page|[pqr]", re.IGNORECASE)
ID_NAME = re.compile("(?i:(?:.*[-_])?id)|.*I[dD]")
ADMIN = re.compile("(?:.*[-_])?admin(?:istrator)?|cms|backend|dashboard|manage", re.IGNORECASE)
SECTION = re.compile(
    "blogs?|news|docs?|wiki|help|reference|api|tags?|categor(?:y|ies)|collections|products",
    re.IGNORECASE,
)
DATED = re.compile(r"\b(?:19|20)\d\d(?:/\d\d?){1,2}$")
STATIC_FILE = re.compile(r".*\.(?:html?|css|js|png|jpe?g|gif|svg|webp|avif|ico|pdf)", re.IGNORECASE)


def add_flag(parser: ArgumentParser) -> None:
    text = "while logged in, also follow links that may change data"
    add_shared(parser, "--follow-actions", action="store_true", help=text)


def rejection(url: str, depth: int) -> str | None:
    """Return the reason against an action's URL. The start URL is the user's own choice."""
    return "may change data" if depth and is_action(url) else None


def is_action(url: str) -> bool:
    segments = [unquote(segment).partition(";")[0] for segment in segments_of(url) if segment]
    query = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    return (
        any(map(ACTION_FILE.fullmatch, segments))
        or is_editor(segments, has_id=any(ID_NAME.fullmatch(name) for name, _ in query))
        or any(is_acting_parameter(name, value) for name, value in query)
    )


def is_acting_parameter(name: str, value: str) -> bool:
    route = value.split("/")  # as in `?route=account/logout`
    return bool(
        TOKEN_NAME.fullmatch(name)
        or any(map(ACTION.fullmatch, [name, *route]))
        or name.lower() == "edit"
        or (COMMAND_NAME.fullmatch(name) and EDITOR.fullmatch(value.rpartition(".")[2]))
        or (len(route) > 1 and ROUTE_NAME.fullmatch(name) and is_editor(route, has_id=False))
    )


def is_editor(segments: list[str], has_id: bool) -> bool:
    """Opening an editor or a "new" form may lock a page, or make a draft."""
    if segments and STATIC_FILE.fullmatch(segments[-1]):
        return False
    is_in_admin, is_dated = False, DATED.search("/".join(segments[:-1]))
    for parent, segment in pairwise(["", *segments]):
        word, is_program = PROGRAM.subn("", segment.lower())
        is_in_admin = is_in_admin or bool(ADMIN.fullmatch(parent))
        if not (EDITOR.fullmatch(word) or (is_in_admin and ADMINS_EDITOR.fullmatch(word))):
            continue
        if is_program:  # `edit.php` alone is WordPress's list of posts
            is_one = has_id or not word.startswith("edit")
        elif is_in_admin:
            is_one = True
        elif SECTION.fullmatch(parent) or is_dated:
            is_one = False  # a post or a tag that happens to have this name
        else:  # `/issues/new` is a form, and `/new` is what is new
            is_one = word != "new" or parent.lower().endswith("s")
        if is_one:
            return True
    return False
