"""Also follow frames, image maps, <link rel=next>, meta refresh and the Refresh header.

Run:
    python crawl.py https://example.com --with embedded

Needs: pip install turbohtml
"""

from addons import Addon, Page
from addons._lib.refresh import refresh_of
from addons._lib.shown_text import select

ATTRIBUTES = {  # the elements that lead to a page, and where each has its URL
    "frame, iframe:not([srcdoc])": "src",
    "area, link[rel~=next i]": "href",
}


class Embedded(Addon):
    parallel_scrape = True

    def more_links(self, page: Page) -> list[str]:
        hrefs = [
            element.attr(name)
            for selector, name in ATTRIBUTES.items()
            for element in select(page.tree, selector)
        ]
        if refresh := refresh_of(page.headers, page.tree):
            hrefs.append(refresh.href)
        urls = (page.resolve(href) for href in hrefs if href)
        return [url for url in urls if url != page.url and self.reader.is_crawlable(url)]
