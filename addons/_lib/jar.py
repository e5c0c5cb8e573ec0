"""Turns a cookie in Chrome's form into one for an httpx session."""

from http.cookiejar import Cookie
from typing import Any


def as_bytes(text: str) -> str:
    """Spell text's bytes with one character each, as the session's headers do."""
    return text.encode(errors="surrogateescape").decode("latin-1")


def jar_cookie(cookie: dict[str, Any]) -> Cookie:
    domain = cookie["domain"]
    if "." not in domain.lstrip("."):
        domain += ".local"  # how a CookieJar names `localhost`
    dotted, name, value = (
        domain.startswith("."),
        as_bytes(cookie["name"]),
        as_bytes(cookie["value"]),
    )
    return Cookie(
        0, name, value, None, False, domain, dotted, dotted, cookie["path"], True, cookie["secure"],
        None, True, None, None, {},
    )  # fmt: skip
