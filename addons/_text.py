"""Turns a text file's bytes into text."""

import codecs


def decode(content: bytes) -> str:
    """Read UTF-8, or the UTF-16 that Windows tools save, without any byte-order mark."""
    utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if utf16 else "utf-8-sig", "replace")
