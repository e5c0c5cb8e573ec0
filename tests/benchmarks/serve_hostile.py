"""Serve pages that are costly for a careless crawler. Argument: PORT."""

import sys
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

MEGABYTE = 2**20


def megabyte_of(text):
    return [text * (MEGABYTE // len(text))]


def gzipped_gigabyte():
    packer, spaces = zlib.compressobj(wbits=31), b" " * MEGABYTE
    return [b"".join(packer.compress(spaces) for _ in range(1024)) + packer.flush()]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in self.server.bodies:
            self.send_error(404)
            return
        with open("log", "a") as log:
            log.write(f"200 {self.path} text/html\n")
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if self.path == "/gzip":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        with suppress(ConnectionError):  # hanging up is what the crawler should do
            self.wfile.writelines(self.server.bodies[self.path])

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    bodies = {
        "/empty": [],
        "/endless": repeat(b"<p>More</p>" * 6000),
        "/gzip": gzipped_gigabyte(),
        "/tags": megabyte_of(b"<a "),
        "/nested": megabyte_of(b"<a href=/nested><b></i>"),
        "/comments": megabyte_of(b"<!-- "),
        "/quotes": megabyte_of(b'<a href="'),
    }
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    server.bodies = bodies
    server.serve_forever()
