"""Follow one branch of links down before the next.

Run:
    python crawl.py https://example.com --with depth_first --workers 1
"""

from addons import Addon, Page, UsageError


class DepthFirst(Addon):
    def setup(self) -> None:
        if self.args.max_depth is not None:
            raise UsageError("depth_first cannot keep --max-depth exact: it takes long ways first")
        self.run.replace("order", self)

    def start(self) -> None:
        """Put a resumed queue back in order: the start URL if it waits, then the deepest."""
        queue = self.run.queue
        for url in sorted(queue, key=lambda url: (queue[url][0] > 0, -queue[url][0])):
            queue.move_to_end(url)

    def record(self, page: Page) -> None:
        for link in reversed(page.links):
            if self.run.queue.get(link) == (page.depth + 1, page.url):  # first found on this page
                self.run.queue.move_to_end(link, last=False)
