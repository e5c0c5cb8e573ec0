"""Reads the Retry-After header."""

import re
import time
from email.utils import mktime_tz, parsedate_tz

STATUSES = (408, 429, 500, 502, 503, 504)  # those that may pass
MAX_RETRY_AFTER = 300  # seconds; nobody waits for a server that asks for longer


def retry_after(status: int, headers: dict[str, str]) -> float:
    """Return the seconds that a failed response's Retry-After asks for, or 0."""
    value = headers.get("retry-after", "").strip() if status in STATUSES else ""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    try:
        date, now = parsedate_tz(value), parsedate_tz(headers.get("date", ""))
        # By the server's own clock if it shows it, since ours may differ.
        return mktime_tz(date) - (mktime_tz(now) if now else time.time()) if date else 0
    except (ValueError, OverflowError):
        return 0
