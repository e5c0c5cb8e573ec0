"""What runs on a Dask worker. It travels there by value, so it imports nothing of ours."""

import importlib
import pickle
import sys
import tempfile
import threading
from contextlib import suppress
from http.cookiejar import Cookie, CookieJar
from pathlib import Path
from typing import Any

from distributed import WorkerPlugin

Cookies = dict[tuple[str, str, str], Cookie | None]  # by domain, path and name; None: deleted


class Script(WorkerPlugin):
    """The user's script and add-ons, as source. Dask sets it up on workers that join later too."""

    def __init__(self, sources: dict[str, bytes], modules: list[str], options: Any) -> None:
        self.sources, self.modules, self.options = sources, modules, pickle.dumps(options)

    def setup(self, worker: Any) -> None:
        self.address = worker.address
        self.folder = tempfile.TemporaryDirectory(dir=worker.local_directory)
        for name, source in self.sources.items():
            path = Path(self.folder.name, name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(source)
        sys.path.insert(0, self.folder.name)
        try:
            self.load()
        finally:  # another crawl may bring another script under the same names
            sys.path.remove(self.folder.name)
            for name in [name for name in sys.modules if is_ours(name)]:
                del sys.modules[name]

    def load(self) -> None:
        self.crawl = importlib.import_module("crawl")
        hooks, host = (importlib.import_module(f"addons.{name}") for name in ("_hooks", "_host"))
        options = pickle.loads(self.options)
        addons: dict[str, Any] = {}
        for name in self.modules:
            for addon in host.addons_in(importlib.import_module(name)):
                addon.args = options
                addons[f"{name} {len(addons)}"] = addon
        self.fetcher = self.crawl.Fetcher(options)
        if hasattr(self.fetcher, "session"):
            # Each thread gets a jar of its own, so that a fetch's changes can be told apart.
            kind = type(self.fetcher.session.cookies)
            self.fetcher.session.cookies = type("ThreadCookies", (threading.local, kind), {})()
        hooks.Hooks(addons).equip(self.fetcher)

    def fetch(self, fields: dict[str, Any], cookies: Cookies, policy: Any) -> dict[str, Any]:
        """Make one GET or navigation. Pages travel as dicts, since each side has its own Page."""
        page = self.crawl.Page(**fields)
        jar = self.fetcher.session.cookies.jar if hasattr(self.fetcher, "session") else CookieJar()
        jar.clear()
        jar.set_policy(policy)
        apply(cookies, jar)
        try:
            self.fetcher.fetch(page)
        except SystemExit as failure:  # Chrome cannot start, or an add-on failed
            return {"failure": f"{failure.code} (on the worker {self.address})"}
        now = cookies_in(jar)
        changed = {
            key: now.get(key) for key in cookies | now if now.get(key) is not cookies.get(key)
        }
        return {"fields": fields_of(page), "cookies": changed, "worker": self.address}

    def teardown(self, worker: Any) -> None:
        if hasattr(self, "fetcher"):
            self.fetcher.close()
        self.folder.cleanup()


def is_ours(module: str) -> bool:
    return module.partition(".")[0] in ("crawl", "addons") or module.startswith("addon_")


def fields_of(page: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(page).items() if name not in ("driver", "soup")}


def cookies_in(jar: CookieJar) -> Cookies:
    return {(cookie.domain, cookie.path, cookie.name): cookie for cookie in jar}


def apply(cookies: Cookies, jar: CookieJar) -> None:
    for key, cookie in cookies.items():
        if cookie:
            jar.set_cookie(cookie)
        else:
            with suppress(KeyError):
                jar.clear(*key)
