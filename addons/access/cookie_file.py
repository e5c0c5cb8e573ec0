"""Reads a Netscape cookies.txt, as curl, wget and browser extensions save it."""

import re
import time
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from addons._lib.text import decode

LINE = re.compile(
    r"(?P<domain>\S+?)(:\d+)?\s+(?P<subdomains>TRUE|FALSE)\s+(?P<path>/[^\t]*?)\s+"
    r"(?P<secure>TRUE|FALSE)(?:\t| +)(?:(?P<expires>-?\d+(?:\.\d*)?(?:e\+?\d+)?|)(?:\t| +))?"
    r"(?P<pair>[^\0-\x1f]*(?:\t[^\0-\x1f]*)?)",
    re.IGNORECASE,
)


def read_cookies(path: str) -> list[dict[str, Any]]:
    """Return the cookies that have not expired. A domain with a leading dot covers subdomains."""
    try:
        text = decode(Path(path).read_bytes())
    except OSError as error:
        raise ArgumentTypeError(f"cannot read {path}: {error.strerror}") from None
    cookies = []
    for number, line in enumerate(re.split("\r\n?|\n", text), 1):
        bare = line.strip(" \t").removeprefix("#HttpOnly_")
        if not bare or bare.startswith("#"):
            continue
        if not (found := LINE.fullmatch(bare)):  # the line is not shown: it may hold a secret
            fields = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name, value"
            raise ArgumentTypeError(f"{path}, line {number}, is not a Netscape cookie ({fields})")
        if not 0 < float(found["expires"] or 0) < time.time():
            dot = "." if found["subdomains"].upper() == "TRUE" else ""
            # Tabs part the fields, unless pasting has turned them all into spaces.
            name, _, value = found["pair"].partition("\t" if "\t" in bare else " ")
            cookie = {"name": name.strip(), "value": value.strip(" \t"), "path": found["path"]}
            cookie["domain"] = dot + found["domain"].lower().lstrip(".")
            cookie["secure"] = found["secure"].upper() == "TRUE"
            cookie["httpOnly"] = "#HttpOnly_" in line
            cookies.append(cookie)
    return cookies
