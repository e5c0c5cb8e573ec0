"""Sends each page to a Dask worker, and takes back what came of it."""

import logging
import sys
import threading
import uuid
from argparse import Namespace
from concurrent.futures import CancelledError
from contextlib import suppress
from copy import copy
from http.cookiejar import CookieJar
from typing import Any

import cloudpickle
import distributed
from distributed.comm.core import CommClosedError

from addons import Page
from addons.cluster import worker
from addons.cluster.local import LocalCluster
from addons.cluster.security import IN_THE_CLEAR, USE_TLS, is_overheard
from crawlparts import Template
from crawlparts.console import describe, warn
from crawlparts.posts import Request
from crawlparts.reading import is_passed_over

SCHEDULER_TIMEOUT = 5  # seconds to connect, or to connect again
CLOSING_TIMEOUT = 10  # seconds for the workers to close their Chromes


class ClusterFetcher:
    def __init__(self, options: Namespace, template: Template, files: dict[str, Any]) -> None:
        self.options, self.has_browser = options, template.has_browser
        self.name = f"crawl-{uuid.uuid4()}"
        self.client: Any = None
        self.local: LocalCluster | None = None
        self.jar, self.jar_lock = CookieJar(), threading.Lock()
        self.files = files  # those that scrape() writes to, by name
        self.files_lock = threading.Lock()
        self.idle: list[str] = []  # the workers with an idle Chrome of ours, and so its cookies
        if not self.has_browser:
            self.here = template.fetcher_class(options)
            self.session = self.here.session
            self.jar, self.jar_lock = self.session.cookies.jar, self.session.cookie_lock

    def connect(self, script: worker.Script, has_secrets: bool) -> None:
        # Dask logs a failure many times over, through all of these. The run says it once.
        for name in list(logging.root.manager.loggerDict):  # some have a level of their own
            if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
                logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        cloudpickle.register_pickle_by_value(worker)
        address, security = self.options.scheduler, None  # then Dask's own settings hold
        if not address:
            self.local = LocalCluster(self.options.workers)
            address, keys = self.local.access()
            security = distributed.Security(require_encryption=True, **keys)
        try:
            self.client = distributed.Client(address, timeout=SCHEDULER_TIMEOUT, security=security)
        except Exception as error:
            sys.exit(f"Cannot reach the scheduler at {address}: {describe(error)}")
        try:
            for place in [self.client.scheduler_info()["address"], *self.client.nthreads()]:
                if has_secrets and is_overheard(place):
                    sys.exit(f"{IN_THE_CLEAR} {place}. {USE_TLS}")
            self.client.register_plugin(script, name=self.name)
            has_workers = self.client.nthreads()
        except Exception as error:
            what = (
                "Lost the scheduler" if self.is_lost(error) else "A worker cannot load the script"
            )
            sys.exit(f"{what}: {describe(error)}")
        if not has_workers:
            warn(f"The scheduler at {address} has no workers yet. Waiting for one.")

    def fetch(self, page: Page) -> None:
        """A page makes a second trip if add-ons inspect it here, or a redirect has led to it."""
        inspectors = page.reader.inspectors
        # A Chrome cannot wait between trips.
        pauses = bool(inspectors or page.hops) and not self.has_browser
        if page.method == "POST":
            self.download_here(page)
        else:
            self.send(page, "download" if pauses else "fetch")
        if page.outcome == worker.PAUSED:
            page.end("")
        elif not (self.has_browser and page.status):
            return
        for inspect in inspectors:
            inspect(page)
        if not (page.outcome or (page.wants_body and is_passed_over(page))):
            self.send(page, "read")

    def download_here(self, page: Page) -> None:
        """If its worker died, Dask would give a task to another, and so repeat a POST."""
        reader, page.reader = page.reader, copy(page.reader)
        page.reader.inspectors = [lambda page: page.end(worker.PAUSED)]
        self.here.fetch(page)
        page.reader = reader

    def send(self, page: Page, step: str) -> None:
        def task(name: str, *arguments: Any) -> Any:
            """Nested, so that it travels by value: a worker could not import it."""
            script: Any = distributed.get_worker().plugins[name]
            return script.take(*arguments)

        with self.jar_lock:
            cookies = worker.cookies_in(self.jar)
            near = {"workers": [self.idle.pop()], "allow_other_workers": True} if self.idle else {}
        try:
            arguments = self.name, step, worker.fields_of(page), cookies
            result = self.client.submit(task, *arguments, pure=False, **near).result()
        except distributed.KilledWorker:
            page.end("error", "each worker that took this page died")
            return
        except Exception as error:
            what = "Lost the scheduler" if self.is_lost(error) else "The cluster failed"
            sys.exit(f"{what} ({describe(error)}). With resume, the crawl can go on.")
        with self.files_lock:
            for name, content in result["written"]:
                self.files[name].write(content)
        if "failure" in result:
            sys.exit(result["failure"])
        worker.take_fields(page, result["fields"], Request)
        with self.jar_lock:
            worker.apply(result["cookies"], self.jar)
            if self.options.reuse and self.has_browser:
                self.idle.append(result["worker"])

    def is_lost(self, error: Exception) -> bool:
        """A call can fail on its own connection before the client has noticed the loss."""
        broke_off = isinstance(error, CancelledError | CommClosedError | ConnectionError)
        return broke_off or self.client.status != "running" or not self.scheduler_answers()

    def scheduler_answers(self) -> bool:
        with suppress(Exception):
            self.client.nthreads(callback_timeout=SCHEDULER_TIMEOUT)
            return True
        return False

    def close(self) -> None:
        closer = threading.Thread(target=self.disconnect, daemon=True)
        closer.start()
        closer.join(CLOSING_TIMEOUT if self.has_browser else 2)
        if not self.has_browser:
            self.here.close()
        if self.local:
            self.local.close()

    def disconnect(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self.client.unregister_worker_plugin(self.name)  # which closes every Chrome
        with suppress(Exception):
            self.client.close()
