"""The text of llms.txt."""

from typing import NamedTuple
from urllib.parse import quote

from addons.markdown.writing import as_link, as_text


class Entry(NamedTuple):
    name: str
    title: str
    fingerprint: int


def fingerprint(url: str, title: str, text: str) -> int:
    """Return what `/` and `/index.html` share. They differ in their links to their own parts."""
    content = text.replace(f"{url}#", "#") or url  # two empty pages are not one page
    return hash((title, content))


def index_of(site: str, entries: list[Entry]) -> str:
    """List each page once, however many URLs it has."""
    firsts: dict[int, Entry] = {}
    for entry in entries:
        firsts.setdefault(entry.fingerprint, entry)
    lines = [f"# {as_text(site)}", "", "## Pages", ""]
    lines += (f"- {as_link(entry.title, quote(entry.name))}" for entry in firsts.values())
    return "\n".join(lines) + "\n"
