"""What a server said about one URL, and what follows from that."""

from dataclasses import dataclass

DEAD = ("dns", "connect", "tls", "redirects")  # values of page.fault


@dataclass(slots=True)
class Answer:
    status: int = 0
    fault: str = ""
    note: str = ""
    target: str = ""  # where it redirects
    names_fragment: bool = False  # whether that redirect has a fragment of its own
    sets_cookie: bool = False
    is_partial: bool = False  # it is the redirect of a HEAD, or a page whose anchors are unread

    @property
    def verdict(self) -> str:
        """Return "" if all is well. A server that turns us away may yet let a person in."""
        if self.fault:
            return "broken" if self.fault in DEAD else "unverified"
        if self.status in (404, 410) or 500 <= self.status < 600:
            return "broken"
        return "" if self.target or 200 <= self.status < 300 else "unverified"
