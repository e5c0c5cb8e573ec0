"""Tells which URLs and answers are files of the wanted kinds, and finds them in a page."""

import mimetypes
import re
from email.message import Message

from addons import Page
from addons._lib.names import EXTENSION
from addons._lib.shown_text import select
from addons._lib.url_parts import segments_of

# The elements that may embed a file with no extension in its URL, by the file's kind.
EMBEDDERS = {"image": "img", "video": "video, video source", "audio": "audio, audio source"}
TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine


class Kinds:
    def __init__(self, extensions: set[str]) -> None:
        self.extensions = sorted((f".{one}" for one in extensions), key=len, reverse=True)
        self.types = {
            TYPES.guess_type(f"x{one}", strict=False)[0]: one for one in sorted(self.extensions)
        }
        self.mention = re.compile("|".join(map(re.escape, self.extensions)), re.IGNORECASE)
        kinds = {kind.partition("/")[0] for kind in self.types if kind}
        self.embedders = ", ".join(["embed, object", *(EMBEDDERS[k] for k in kinds & {*EMBEDDERS})])

    def of_name(self, name: str) -> str:
        """Return the wanted extension that a name ends in, or ""."""
        return next((one for one in self.extensions if name.lower().endswith(one)), "")

    def of_url(self, url: str) -> str:
        return url and self.of_name(segments_of(url)[-1])

    def of_answer(self, answer: Page) -> str:
        """Return the wanted extension that an answer's file name or type stands for, or ""."""
        message = Message()
        message["content-disposition"] = answer.headers.get("content-disposition", "")
        if name := message.get_filename(""):
            return self.of_name(name)
        kind = answer.content_type.partition(";")[0].strip().lower()
        return self.types.get(kind, "") if may_be_any_file(answer.url) else ""

    def find(self, page: Page) -> list[str]:
        """Return the URLs on a page that are wanted files, or that may lead to one."""
        hrefs = [link.url for link in page.tree.links() if link.attribute != "action"]
        hrefs += [element.attr("data-src") for element in select(page.tree, "[data-src]")]
        named = map(page.resolve, dict.fromkeys(filter(self.mention.search, hrefs)))
        sources = (
            element.attr("data-src") or element.attr("src") or element.attr("data")
            for element in select(page.tree, self.embedders)
        )
        embedded = filter(None, map(page.resolve, filter(None, sources)))
        unnamed = (url for url in embedded if may_be_any_file(url))
        return list(dict.fromkeys([*filter(self.of_url, named), *unnamed]))


def may_be_any_file(url: str) -> bool:
    """Return whether a URL's extension, if any, is a program's, as in `/thumb.php`."""
    extension = EXTENSION.search(segments_of(url)[-1])
    return not extension or is_for_pages(extension[0].lower())


def is_for_pages(extension: str) -> bool:
    return extension in (
        ".html",
        ".htm",
        ".xhtml",
        ".php",
        ".asp",
        ".aspx",
        ".ashx",
        ".jsp",
        ".cgi",
    )
