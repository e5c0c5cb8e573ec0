"""The lines of a robots.txt."""

from addons._lib.text import decode

MAX_BYTES = 512 * 1024  # RFC 9309 asks that at least 500 KiB be read


def lines_of(content: bytes, is_cut_short: bool) -> list[str]:
    lines = decode(content, "text/plain; charset=utf-8").splitlines()
    return lines[:-1] if is_cut_short else lines  # half a rule could allow too much
