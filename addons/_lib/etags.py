"""Asks a server whether what it sent before is still current."""

import re

QUESTIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def conditions(headers: dict[str, str]) -> dict[str, str]:
    """Return the request headers that go with an earlier answer's headers."""
    return {
        question: headers[name]
        for name, question in QUESTIONS.items()
        if re.fullmatch("[!-~]([ -~]*[!-~])?", headers.get(name, ""))  # httpx sends only ASCII
    }
