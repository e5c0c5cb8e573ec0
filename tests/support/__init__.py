"""What the tests share: a loopback site, and a way to run the real scripts."""

from .run import CHROME, FAST, HTTP, REMOTE, ROOT, TEMPLATES, Crawler, load_script, on, wait_until
from .site import Site, hang, links, raw, redirect, reply, slow, stream, turns

__all__ = [
    "CHROME", "FAST", "HTTP", "REMOTE", "ROOT", "TEMPLATES", "Crawler", "Site", "hang", "links",
    "load_script", "on", "raw", "redirect", "reply", "slow", "stream", "turns", "wait_until",
]  # fmt: skip
