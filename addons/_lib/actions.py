"""Tells links that do something, such as "log out" or "delete", from links that show something."""

import re
from argparse import ArgumentParser
from urllib.parse import parse_qsl, unquote

from addons._lib.flags import add_shared
from addons._lib.url_parts import segments_of

LEAVING = r"(?:do|user|account|customer)?[-_]?(?:log|sign)[-_ ]?(?:out|off)"
CHANGING = (
    r"(?:(?:bulk|mass)[-_]?)?"
    r"(?:del|delete|destroy|remove|erase|purge|(?:un)?trash|(?:de)?activate|(?:en|dis)able|revoke"
    r"|(?:un)?approve|(?:un)?spam|(?:un)?publish|unsubscribe|cancel|reset|restore|uninstall)"
    r"(?:[-_]?(?:all|selected|account|user|post|comment|item))?"
)
ACTION = re.compile(f"{LEAVING}|{CHANGING}", re.IGNORECASE)
# `delete.php` is a program, but `delete.html` is a page about deleting.
ACTION_FILE = re.compile(
    rf"(?:{LEAVING})(?:\.\w+)?|(?:{CHANGING})(?:\.(?:php|aspx?|ashx|jsp|do|action|cgi))?",
    re.IGNORECASE,
)
TOKEN_NAME = re.compile(
    r".*(?:csrf|xsrf).*|(?:.*[-_]|_?wp)?nonce|.*(?-i:Nonce)|_?token|sesskey|form_?(?:key|token)"
    r"|authenticity_token|_*requestverificationtoken",
    re.IGNORECASE,
)


def add_flag(parser: ArgumentParser) -> None:
    text = "while logged in, also follow links that may change data"
    add_shared(parser, "--follow-actions", action="store_true", help=text)


def rejection(url: str, depth: int) -> str | None:
    """Return the reason against an action's URL. The start URL is the user's own choice."""
    return "may change data" if depth and is_action(url) else None


def is_action(url: str) -> bool:
    segments = [unquote(segment).partition(";")[0] for segment in segments_of(url)]
    for name, value in parse_qsl(url.partition("?")[2], keep_blank_values=True):
        if TOKEN_NAME.fullmatch(name) or ACTION.fullmatch(name):
            return True
        # A value may be a route, as in `?route=account/logout`.
        if any(map(ACTION.fullmatch, value.split("/"))):
            return True
    return any(map(ACTION_FILE.fullmatch, segments))
