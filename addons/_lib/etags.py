"""Asks a server whether what it sent before is still current, by its ETag or its date."""

import re

QUESTIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
CODING_SUFFIX = re.compile(r'[-;](gzip|deflate|br|zstd)(?="$)')


def conditions(headers: dict[str, str]) -> dict[str, str]:
    """Return the request headers that go with an earlier answer's headers."""
    asked = {
        question: headers[name]
        for name, question in QUESTIONS.items()
        if re.fullmatch("[!-~]([ -~]*[!-~])?", headers.get(name, ""))  # httpx sends only ASCII
    }
    # Apache adds `-gzip` to the tag of what it compresses, but knows only the plain tag again.
    if CODING_SUFFIX.search(tag := asked.get("If-None-Match", "")):
        asked["If-None-Match"] = f"{tag}, {CODING_SUFFIX.sub('', tag)}"
    return asked
