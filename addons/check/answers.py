"""What a server said about one URL, and what follows from that."""

from dataclasses import dataclass

NO_CONNECTION = ("dns", "connect", "unreachable")  # values of page.fault
DEAD = ("dns", "connect", "tls", "redirects")


@dataclass(slots=True)
class Answer:
    status: int = 0
    fault: str = ""
    note: str = ""
    target: str = ""  # where it redirects
    names_fragment: bool = False  # whether that redirect has a fragment of its own
    sets_cookie: bool = False
    only_head: bool = False  # whether a GET might tell more: it is a redirect, or has anchors

    @property
    def verdict(self) -> str:
        """Return "" if all is well. A server that turns us away may yet let a person in."""
        if self.fault:
            return "broken" if self.fault in DEAD else "unverified"
        if self.status in (404, 410) or 500 <= self.status < 600:
            return "broken"
        return "" if self.target or 200 <= self.status < 300 else "unverified"
