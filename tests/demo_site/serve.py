"""Serve the demo site on loopback.

Run:
    python tests/demo_site/serve.py               until Ctrl-C, on ports 8000 and 8001
    python tests/demo_site/serve.py COMMAND ...   while COMMAND runs with the site's URL appended

The pages under /members/ need a login at /login, as `demo` with the password `demo`.
/search and /api/search take a POST. /help and /guides/ lead to a second host.
"""

import contextlib
import json
import runpy
import secrets
import signal
import subprocess
import sys
import threading
from functools import partial
from http.cookies import SimpleCookie
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

SEARCHES = runpy.run_path(str(Path(__file__).with_name("search.py")))
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>{title}</title>
<link rel="stylesheet" href="/style.css">
{nav}
<h1>{title}</h1>
{text}
"""
FORM = """<form method="post" action="/login">
<input type="hidden" name="csrf" value="{token}">
<p><label>Name <input name="username"></label>
<p><label>Password <input type="password" name="password"></label>
<p><button>Log in</button>
</form>"""
MEMBERS_NAV = """<nav class="member"><a href="/members/">Members</a>
<a href="/members/orders">Orders</a> <a href="/members/swap">Seed swap</a>
<a href="/members/logout">Log out</a></nav>"""
MEMBERS_PAGES = {
    "/members/": ("Members", "<p>Welcome back, demo."),
    "/members/orders": ("Orders", '<p><a href="/members/orders/1">Order 1</a>'),
    "/members/orders/1": ("Order 1", "<p>Two packets of sweet peas, sent on 3 March."),
    "/members/swap": ("Seed swap", "<p>Wanted: a white foxglove."),
}
GUIDES = {
    "/": (
        "Growing guides",
        '<p>How to grow <a href="/kale">kale</a> and <a href="/leek">leeks</a>.',
    ),
    "/kale": ("Growing kale", "<p>Sow in May, and net it against pigeons."),
    "/leek": ("Growing leeks", "<p>Plant each in a deep hole, and water it in."),
}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        if path == "/login":
            self.send_form()
        elif path == "/search":
            self.send_page("Search", SEARCHES["form_page"]({}))
        elif path == "/help":
            self.send_page("Help", f'<p>See <a href="{self.server.guides.url}">the guides</a>.')
        elif path.startswith("/guides/"):  # they have moved
            self.send_head_with(301, {"Location": self.server.guides.url + path[8:]}, "")
        elif not path.startswith("/members/"):
            super().do_GET()
        elif self.cookie("session") not in self.server.sessions:
            self.redirect("/login")
        elif path == "/members/logout":
            self.server.sessions.discard(self.cookie("session"))
            self.redirect("/login")
        elif path in MEMBERS_PAGES:
            self.send_page(*MEMBERS_PAGES[path], nav=MEMBERS_NAV)
        else:
            self.send_error(404)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        form = dict(parse_qsl(body))
        if self.path == "/api/search":
            asked = json.loads(body)
            self.send_head_with(200, {"Content-Type": "application/json"}, "")
            self.wfile.write(json.dumps(SEARCHES["search"](asked["q"], asked["page"])).encode())
        elif self.path == "/search" and (results := SEARCHES["form_page"](form)):
            self.send_page("Search", results)
        elif self.path != "/login":
            self.send_error(404)
        elif form.get("csrf") != self.cookie("csrf"):
            self.send_error(403, "The form has expired")
        elif (form.get("username"), form.get("password")) != ("demo", "demo"):
            self.send_form('<p role="alert">Wrong name or password.</p>')
        else:
            self.server.sessions.add(session := secrets.token_hex())
            self.redirect("/members/", f"session={session}")

    def cookie(self, name):
        found = SimpleCookie(self.headers["Cookie"]).get(name)
        return found.value if found else ""

    def send_form(self, alert=""):
        token = secrets.token_hex()
        self.send_page("Log in", alert + FORM.format(token=token), cookie=f"csrf={token}")

    def send_page(self, title, text, nav="", cookie=""):
        self.send_head_with(200, {"Content-Type": "text/html; charset=utf-8"}, cookie)
        self.wfile.write(PAGE.format(title=title, nav=nav, text=text).encode())

    def redirect(self, location, cookie=""):
        self.send_head_with(302, {"Location": location}, cookie)

    def send_head_with(self, status, headers, cookie):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if cookie:
            self.send_header("Set-Cookie", f"{cookie}; Path=/; HttpOnly")
        self.end_headers()

    def guess_type(self, path):
        return "application/rss+xml" if path.endswith(".xml") else super().guess_type(path)

    def log_message(self, *args):
        pass


class GuidesHandler(Handler):
    def do_GET(self):
        if self.path in GUIDES:
            self.send_page(*GUIDES[self.path])
        elif self.path == "/style.css":
            super().do_GET()
        else:
            self.send_error(404)


def listen(kind, port):
    handler = partial(kind, directory=Path(__file__).with_name("www"))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    except OSError as error:
        sys.exit(f"Cannot serve the demo site on port {port}: {error.strerror}.")
    server.url = f"http://127.0.0.1:{server.server_port}/"
    server.handle_error = lambda *_: None  # crawlers hang up on what they skip
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    return server


def start(port=0):
    server = listen(Handler, port)
    server.sessions, server.guides = set(), listen(GuidesHandler, port and port + 1)
    return server


if __name__ == "__main__":
    if command := sys.argv[1:]:
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the command's to handle
        sys.exit(subprocess.call([*command, start().url]))
    print(f"Serving {start(8000).url}", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            threading.Event().wait(1)
