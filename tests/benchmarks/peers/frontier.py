"""The templates' link rule for the peers, with a set of seen URLs in front of their queues.

This is much cheaper than Scrapy's LinkExtractor or Crawlee's enqueue_links, which build a
request for every link before they drop the known ones.
"""

from urllib.parse import urljoin


class Frontier:
    def __init__(self, start_url, ignored, limit=None):
        self.prefix = urljoin(start_url, "/")
        self.ignored = set(ignored.split(","))
        self.limit = limit
        self.seen = {start_url}
        self.resolved = set()

    def new_urls(self, page_url, hrefs):
        """Return the URLs on this host that the hrefs are the first to lead to."""
        folder, found = page_url.partition("?")[0].rpartition("/")[0], []
        for href in hrefs:
            href = href.partition("#")[0].strip()
            key = page_url if href.startswith("?") else folder, href
            if not href or key in self.resolved:
                continue
            self.resolved.add(key)
            url = urljoin(page_url, href)
            if url in self.seen or not url.startswith(self.prefix) or len(self.seen) == self.limit:
                continue
            if url.partition("?")[0].rpartition(".")[2].lower() not in self.ignored:
                self.seen.add(url)
                found.append(url)
        return found
