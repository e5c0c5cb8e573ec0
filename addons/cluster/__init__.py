"""Fetch and scrape on Dask workers. The crawl's state and rules stay in this process.

Run:
    python crawl.py https://example.com --with cluster
    python crawl.py https://example.com --with cluster --scheduler tls://HOST:8786

Needs: pip install "dask[distributed]" cryptography
"""

import io
import sys
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import crawlparts
from addons import Addon, Facts, UsageError
from addons.cluster.fetcher import ClusterFetcher
from addons.cluster.security import IN_THE_CLEAR, USE_TLS, has_tls_settings, is_overheard
from addons.cluster.worker import Script
from crawlparts.open_files import files_being_written

PLAIN_FILES = io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom, io.FileIO
WORKER_HOOKS = ("configure", "equip", "more_links", "scrape")


class Cluster(Addon):
    def options(self, parser: ArgumentParser) -> None:
        parser.add_argument("--scheduler", metavar="ADDRESS", help="use a running cluster")

    @property
    def declared_facts(self) -> Facts:
        return Facts(has_remote_workers=True)

    def setup(self) -> None:
        template = self.run.template
        if template.name in ("asyncio", "selenium"):  # it takes threads to wait for workers
            raise UsageError("cluster works with the threadpool and selenium-threaded templates")
        self.has_secrets = self.run.facts.has_credentials or self.run.facts.has_proxy_password
        if not (scheduler := self.args.scheduler) and not find_spec("cryptography"):
            raise UsageError("a local cluster needs: pip install cryptography")
        if scheduler and self.has_secrets and is_overheard(scheduler):
            raise UsageError(f"{IN_THE_CLEAR} {scheduler}. {USE_TLS}")
        if scheduler and scheduler.startswith("tls://") and not has_tls_settings():
            raise UsageError("a tls:// scheduler needs a ca-file and a cert in Dask's TLS settings")
        self.run.replace("fetcher", self.make_fetcher)
        self.open_files = open_files()

    def make_fetcher(self, options: Namespace) -> ClusterFetcher:
        return ClusterFetcher(options, self.run.template, self.open_files)

    def start(self) -> None:
        """Send the workers the script, its package, and the add-ons that act on them."""
        kinds = [type(addon) for addon in self.run.addons.values() if acts_on_workers(addon)]
        modules = list(dict.fromkeys(kind.__module__ for kind in kinds))
        files = {"crawl.py": Path(self.run.template.file)}
        files |= sources_in(Path(__file__).parents[2], "addons")
        files |= sources_in(Path(crawlparts.__file__).parents[1], "crawlparts")
        for module in modules:
            if not module.startswith("addons."):
                files[f"{module}.py"] = Path(str(sys.modules[module].__file__))
        sources = {name: path.read_bytes() for name, path in files.items()}
        scrape = None if self.is_scripts_own(self.reader.scrape) else self.reader.scrape
        script = Script(sources, modules, self.args, scrape, list(self.open_files))
        self.run.fetcher.connect(script, self.has_secrets)

    def is_scripts_own(self, scrape: object) -> bool:
        """A worker finds that one in the script. Any other, as one given to pages(), is sent."""
        is_defined_there = getattr(scrape, "__module__", "") == self.run.template.module
        return is_defined_there and scrape is self.reader.settings.scrape


def open_files() -> dict[str, Any]:
    """Return the files that scrape() may write to, by the name that they were opened with."""
    found: dict[str, Any] = {}
    for file in files_being_written():  # the outermost layer of each comes first
        if not isinstance(file, PLAIN_FILES):
            kind = type(file).__name__
            raise UsageError(f"cluster's workers cannot share an open {kind}: use a plain file")
        found.setdefault(str(file.name), file)
    return found


def sources_in(folder: Path, package: str) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in folder.glob(f"{package}/**/*.py")}


def acts_on_workers(addon: Addon) -> bool:
    return any(getattr(type(addon), hook) is not getattr(Addon, hook) for hook in WORKER_HOOKS)
