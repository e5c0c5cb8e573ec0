"""From a page's bytes to its text."""

from w3lib.encoding import html_to_unicode, resolve_encoding


def decode(body: bytes | bytearray, content_type: str) -> tuple[str, str]:
    """Return a page's text and its encoding, chosen as a browser chooses it."""
    try:
        encoding, text = html_to_unicode(content_type, bytes(body))
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as panic:  # w3lib's native part raises one that is not an Exception
        raise ValueError(f"cannot decode the page: {panic}") from None
    return text, encoding


def web_codec(label: str) -> str:
    """Return the codec that a browser means by a charset label, or ""."""
    return resolve_encoding(label) or ""
