"""Serve site C: pages of 5 KB and 20 links. Arguments: PORT PAGES DELAY.

It shares the cores with the crawler, so it does as little as it can for each request.
"""

import asyncio
import os
import random
import sys

PAGE_BYTES, LINKS, CHILDREN = 5000, 20, 10
PARAGRAPH = b'<p class="text">Some words that fill the page, with <em>a little</em> markup.</p>\n'
PLAIN = b"HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s"
RULES = b"User-agent: *\nDisallow: /private/\n"
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n"


def build(count):
    """Return each path's response in two parts. All share the second, which saves memory."""
    paths = [b"/index.html", *(b"/pages/%d.html" % number for number in range(1, count))]
    anchors = [b'<li><a href="%s">Another page</a></li>\n' % path for path in paths]
    filler = PARAGRAPH * ((PAGE_BYTES - LINKS * len(anchors[-1])) // len(PARAGRAPH))
    seeded, pages = random.Random(1), {}
    for number, path in enumerate(paths):
        # A wide tree reaches every page, and has work for 100 workers after two clicks.
        links = anchors[number * CHILDREN + 1 : (number + 1) * CHILDREN + 1]
        links += seeded.choices(anchors, k=LINKS - len(links))
        top = b"<!doctype html><title>Page %d</title><h1>Heading %d</h1>" % (number, number)
        top += b"<h2>Links</h2><ul>\n%s</ul>" % b"".join(links)
        pages[path] = HEAD % (len(top) + len(filler)) + top, filler
    return pages


class Connection(asyncio.Protocol):
    def __init__(self, pages, delay, log):
        self.pages, self.delay, self.log = pages, delay, log
        self.received = b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        *requests, self.received = (self.received + data).split(b"\r\n\r\n")
        for request in requests:
            path = request.split(b" ", 2)[1]
            if path in self.pages:
                asyncio.get_running_loop().call_later(self.delay, self.send_page, path)
            elif path == b"/robots.txt":
                self.transport.write(PLAIN % (b"200 OK", len(RULES), RULES))
            else:
                self.transport.write(PLAIN % (b"404 Not Found", 0, b""))

    def send_page(self, path):
        if not self.transport.is_closing():  # a crawler that gave up did not get the page
            os.write(self.log, b"200 %s text/html\n" % path)
            self.transport.write(b"".join(self.pages[path]))


async def main(port, count, delay):
    pages, log = build(count), os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    server = await asyncio.get_running_loop().create_server(
        lambda: Connection(pages, delay, log), "127.0.0.1", port, backlog=4096
    )
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])))
