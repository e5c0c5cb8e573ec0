"""Names the kind of a load's failure, and its cause."""

import re

from selenium.common import TimeoutException
from urllib3.exceptions import ReadTimeoutError

from ..console import describe

# For page.fault, by how Chrome's code for an error begins. The first that fits counts.
FAULTS = {
    "dns": "NAME_",
    "unreachable": "CONNECTION_TIMED_OUT|ADDRESS_UNREACHABLE|INTERNET_|NETWORK_CHANGED",
    "connect": "CONNECTION_(REFUSED|FAILED)|PROXY_CONNECTION",
    "timeout": "TIMED_OUT",
    "tls": "CERT|SSL_|BAD_SSL",
    "dropped": "CONNECTION_|EMPTY_RESPONSE|CONTENT_LENGTH_MISMATCH|INCOMPLETE_CHUNKED|HTTP2_",
    "unreadable": "",
}


def fault_of(error: Exception) -> str:
    """Return the word for page.fault when the browser itself fails."""
    return "timeout" if isinstance(error, TimeoutException | ReadTimeoutError) else "browser"


def network_fault(failure: str) -> str:
    """Return the word for page.fault for one of Chrome's codes, such as net::ERR_TIMED_OUT."""
    code = failure.removeprefix("net::ERR_")
    return next(fault for fault, start in FAULTS.items() if re.match(start, code))


def explain(error: Exception) -> str:
    """Describe an error without Selenium's boilerplate."""
    boilerplate = r"Message: |\W*(Session info|Stacktrace|For documentation).*"
    return re.sub(boilerplate, "", describe(error))
