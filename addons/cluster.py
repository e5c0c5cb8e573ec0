"""Fetch and scrape on Dask workers. The crawl's state and rules stay in this process.

Run:
    python crawl.py https://example.com --with cluster
    python crawl.py https://example.com --with cluster --scheduler tcp://HOST:8786

Needs: pip install "dask[distributed]"
"""

import logging
import multiprocessing.resource_tracker
import shutil
import signal
import sys
import tempfile
import threading
import uuid
from argparse import ArgumentParser, Namespace
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any

import cloudpickle
import dask
import distributed

import crawl
from addons import Addon, Page, UsageError, _worker

SCHEDULER_TIMEOUT = 5  # seconds to connect, or to connect again


class Cluster(Addon):
    def options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--scheduler", metavar="tcp://HOST:8786", help="use a running cluster")

    def setup(self) -> None:
        if not hasattr(crawl, "wait"):  # the thread pool's: its threads wait for the workers
            raise UsageError("cluster works with the threadpool and selenium-threaded templates")
        self.run.replace("fetcher", ClusterFetcher)

    def start(self) -> None:
        """Send the workers the script, and the add-ons that act where pages are fetched."""
        users = self.run.hooks.users
        names = {name for hook in ("configure", "equip", "scrape") for name, _ in users[hook]}
        acting = [addon for name, addon in self.run.addons.items() if name in names]
        modules = list(dict.fromkeys(type(addon).__module__ for addon in acting))
        files = {f"addons/{path.name}": path for path in Path(__file__).parent.glob("*.py")}
        for module in ("crawl", *modules):
            files[f"{module.replace('.', '/')}.py"] = Path(str(sys.modules[module].__file__))
        sources = {name: path.read_bytes() for name, path in files.items()}
        script = _worker.Script(sources, modules, self.args)
        ThreadPoolExecutor(1).submit(self.run.fetcher.connect, script).result()


class ClusterFetcher:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.name = f"crawl-{uuid.uuid4()}"
        self.client: Any = None
        self.cluster: Any = None
        self.folder = ""
        self.jar, self.jar_lock = CookieJar(), threading.Lock()
        self.idle: list[str] = []  # the workers with an idle Chrome of ours, and so its cookies
        if hasattr(crawl, "Session"):
            self.session = crawl.Session(options)
            self.jar = self.session.cookies.jar

    def connect(self, script: _worker.Script) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL + 1)
        cloudpickle.register_pickle_by_value(_worker)
        address = self.options.scheduler or self.start_local_cluster()
        try:
            self.client = distributed.Client(address, timeout=SCHEDULER_TIMEOUT)
        except (OSError, ValueError) as error:
            sys.exit(f"Cannot reach the scheduler at {address}: {crawl.describe(error)}")
        try:
            self.client.register_plugin(script, name=self.name)
        except Exception as error:
            sys.exit(f"A worker cannot load the script: {crawl.describe(error)}")
        if not self.client.nthreads():
            crawl.warn(f"The scheduler at {address} has no workers yet. Waiting for one.")

    def start_local_cluster(self) -> str:
        if sys.platform != "win32":
            # Workers inherit this thread's mask. Ctrl-C then reaches only us, and we close them.
            multiprocessing.resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self.folder = tempfile.mkdtemp(prefix="crawl")
        dask.config.set({"temporary-directory": self.folder})
        cores = dask.system.CPU_COUNT
        self.cluster = distributed.LocalCluster(
            n_workers=cores,
            threads_per_worker=self.options.workers,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL + 1,
        )
        return str(self.cluster.scheduler_address)

    def fetch(self, page: Page) -> None:
        def task(name: str, *arguments: Any) -> Any:
            """Nested, so that it travels by value: a worker could not import it."""
            script: Any = distributed.get_worker().plugins[name]
            return script.fetch(*arguments)

        with self.jar_lock:
            cookies = _worker.cookies_in(self.jar)
            near = {"workers": [self.idle.pop()], "allow_other_workers": True} if self.idle else {}
        try:
            arguments = self.name, _worker.fields_of(page), cookies, vars(self.jar)["_policy"]
            result = self.client.submit(task, *arguments, pure=False, **near).result()
        except distributed.KilledWorker:
            page.end("error", "each worker that took this page died")
            return
        except Exception as error:
            lost = self.client.status != "running" or isinstance(error, CancelledError)
            what = "Lost the scheduler" if lost else "The cluster failed"
            sys.exit(f"{what} ({crawl.describe(error)}). With resume, the crawl can go on.")
        if "failure" in result:
            sys.exit(result["failure"])
        vars(page).update(result["fields"])
        with self.jar_lock:
            _worker.apply(result["cookies"], self.jar)
            if self.options.reuse and hasattr(crawl, "Chrome"):
                self.idle.append(result["worker"])

    def close(self) -> None:
        closer = threading.Thread(target=self.disconnect, daemon=True)
        closer.start()
        closer.join(2.5)
        shutil.rmtree(self.folder, ignore_errors=True)

    def disconnect(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self.client.unregister_worker_plugin(self.name)  # which closes every Chrome
        with suppress(Exception):
            self.client.close()
        with suppress(Exception):
            self.cluster.close()
