"""Start the sites on loopback. Every server logs `STATUS PATH TYPE` for each request."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MANUALS = {"A": "/usr/share/doc/postgresql-doc-15/html", "B": "/usr/share/doc/python3.11/html"}
TITLES = {
    "A": "A: the PostgreSQL manual",
    "B": "B: the Python docs",
    "C": "C: each page answered after 50 ms",
}
NGINX = r"""
daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 1000; }
http {
    include /etc/nginx/mime.types;
    log_format pages '$status $request_uri $sent_http_content_type';
    access_log log pages;
    log_not_found off;
    client_body_temp_path temp;
    proxy_temp_path temp;
    fastcgi_temp_path temp;
    uwsgi_temp_path temp;
    scgi_temp_path temp;
    sendfile on;
    keepalive_requests 1000000;
    server {
        listen 127.0.0.1:PORT backlog=4096;
        root ROOT;
        location = /robots.txt { return 200 "User-agent: *\nDisallow: /private/\n"; }
    }
}
"""


@dataclass
class Site:
    name: str
    origin: str
    log: Path
    size: int  # how many pages a crawl must get, or 0 if only the crawlers can tell

    @property
    def url(self):
        return f"{self.origin}/index.html"

    def title(self, workers):
        return f"{TITLES[self.name]}, {len(self.pages()):,} pages, {workers} workers"

    def forget(self):
        self.log.write_text("")

    def requests(self):
        time.sleep(0.05)  # nginx logs a request after it has answered
        return [line.split(" ", 2) for line in self.log.read_text().splitlines()]

    def pages(self):
        found = (path for code, path, kind in self.requests() if code == "200" and "/html" in kind)
        return list(dict.fromkeys(found))


@contextmanager
def serve(name, command, size=0):
    """Run `command(folder, port)` as a server for the length of the block."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        server = subprocess.Popen(list(map(str, command(folder, port))), cwd=folder)
        try:
            deadline = time.monotonic() + 120
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"FAILED: the server of {name} did not start")
                time.sleep(0.05)
            yield Site(name, f"http://127.0.0.1:{port}", Path(folder, "log"), size)
        finally:
            server.kill()
            server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def manual(name, root=None):
    def command(folder, port):
        config = NGINX.replace("PORT", str(port)).replace("ROOT", str(root or MANUALS[name]))
        Path(folder, "nginx.conf").write_text(config)
        return ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]

    return serve(name, command)


def generated(options, pages=2000, delay=0.05):
    pages = max(4, pages // 20) if options.quick else pages
    script = HERE / "serve_generated.py"
    return serve("C", lambda _, port: [sys.executable, script, port, pages, delay], pages)


def hostile():
    return serve("hostile", lambda _, port: [sys.executable, HERE / "serve_hostile.py", port])


def standard(options):
    """Yield A, B and C, each while it is running, with its number of workers."""
    for server, workers in [(manual("A"), 10), (manual("B"), 10), (generated(options), 100)]:
        with server as site:
            yield site, workers
