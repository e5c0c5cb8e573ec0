"""What httpx leaves to its user: deadlines, size limits, a browser's cookies, kinds of fault."""

from .body import Body
from .deadlines import Attempt
from .faults import fault_of
from .requests import request_for
from .session import Session

__all__ = ["Attempt", "Body", "Session", "fault_of", "request_for"]
