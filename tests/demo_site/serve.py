"""Serve the demo site on loopback.

Run:
    python tests/demo_site/serve.py               until Ctrl-C, on port 8000
    python tests/demo_site/serve.py COMMAND ...   while COMMAND runs with the site's URL appended
"""

import contextlib
import signal
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "application/rss+xml" if path.endswith(".xml") else super().guess_type(path)

    def log_message(self, *args):
        pass


def start(port=0):
    handler = partial(Handler, directory=Path(__file__).with_name("www"))
    server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    server.url = f"http://127.0.0.1:{server.server_port}/"
    server.handle_error = lambda *_: None  # crawlers hang up on what they skip
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


if __name__ == "__main__":
    if command := sys.argv[1:]:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the command's to handle
        sys.exit(subprocess.call([*command, start().url]))
    print(f"Serving {start(8000).url}", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            threading.Event().wait(1)
