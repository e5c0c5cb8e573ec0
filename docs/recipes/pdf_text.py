"""Take the text of a site's PDFs. Paste this over scrape() in threadpool or asyncio."""

from crawl import Page

# isort: split
# --8<-- [start:paste]
from threading import Lock

import pypdfium2

PDFIUM = Lock()  # it must not be used by two threads at once


def scrape(page: Page) -> None:
    for link in page.soup.select("a[href$='.pdf' i]"):
        page.enqueue(str(link["href"]))  # what enqueue() names need not be HTML
    if page.body.startswith(b"%PDF"):
        with PDFIUM, pypdfium2.PdfDocument(page.body) as document:
            page.data["text"] = [sheet.get_textpage().get_text_bounded() for sheet in document]
    # --8<-- [end:paste]
