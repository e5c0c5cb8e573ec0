"""Runs a template as a subprocess and reads its output."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path

import psutil
import pytest

from .forking import LEAN, Fork
from .thrift import TEMP

ROOT = Path(__file__).resolve().parents[2]
HTTP = ["threadpool", "asyncio"]
CHROME = ["selenium", "selenium-threaded"]
TEMPLATES = HTTP + CHROME
POLICY = [*HTTP, "selenium"]  # for what is the same code in both Chrome templates
RELEASES = {"1.0": "c532ef1", "1.1": "276fdc2", "1.2": "5da4b20"}
FAST = ["asyncio+fast"]
REMOTE = ["selenium-threaded+remote"]
LOOPBACK_ONLY = (
    "--chrome-arg=--host-resolver-rules="
    "MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE ::1"
)
PATIENCE = 150  # seconds for a run
READ_AFTER_IMPORTS = re.compile(r"CRAWL_\w+|\w+_PROXY|SSL_CERT_FILE")  # so a fork can be given them


def on(*templates):
    """Run a test on these templates. `asyncio+fast` adds an add-on, `selenium+remote` --remote."""
    marks = {name: [pytest.mark.chrome] if "selenium" in name else [] for name in templates}
    cases = [pytest.param(name, marks=marks[name]) for name in templates]
    return pytest.mark.parametrize("crawl", cases, indirect=True)


def from_history(*command):
    """Return what a git command prints. In CI, history that is missing fails the test."""
    try:
        return subprocess.run(["git", "-C", ROOT, *command], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the repository's history")


def clean_environment():
    unwanted = re.compile("(?i)_proxy$|_COLOR$|^CRAWL_|^SSL_CERT_")
    return {name: value for name, value in os.environ.items() if not unwanted.search(name)}


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class Result:
    """A finished run. The site's own address is cut from its output, leaving paths."""

    def __init__(self, code, out, err, origin):
        self.code, self.raw, self.err = code, out, err
        assert "Traceback" not in out + err, out + err
        self.out = out.replace(origin + "/", "/") if origin else out
        body, _, tail = ("\n" + self.out).partition("\n\nVisited:")
        lines = re.findall(r"^(visit|skip|error) +(\S+)(?: \((.*)\))?$", body, re.M)
        self.posts = [line for line in lines if line[2].startswith("POST")]
        self.lines = [line for line in lines if line not in self.posts]
        self.outcomes = {url: outcome for outcome, url, _ in self.lines}
        self.notes = {url: note for _, url, note in self.lines}
        # What a POST is redirected to gets a line each time.
        may_repeat = self.posts or "Pages to load again" in err  # so says `hybrid`
        assert len(self.outcomes) == len(self.lines) or may_repeat, f"a URL has two lines:\n{out}"
        self.visits = sorted(url for url in self.outcomes if self.outcomes[url] == "visit")
        rows = re.findall(r"^\w+ +(\S+).*\n  (\{.*)$", body, re.M)
        self.data = {url: json.loads(text) for url, text in rows}
        self.summary = dict(re.findall(r"^(\w+): (.*)$", "Visited:" + tail, re.M))
        self.external = re.findall(r"^  (.*)$", tail, re.M)

    def __repr__(self):
        return f"exit {self.code}\n{self.out[-3000:]}\n{self.err[-3000:]}"


class Crawler:
    """One template. Call it with a site or a URL, and flags."""

    def __init__(self, template, folder, flags=()):
        self.template, self.folder = template, folder
        self.chrome = template in CHROME
        self.script = ROOT / template / "crawl.py"
        self.temp = Path(tempfile.mkdtemp(prefix="t", dir=TEMP))
        self.flags = [*flags, LOOPBACK_ONLY] if self.chrome else [*flags]
        if template == "selenium-threaded":
            self.flags += ["--reuse", "--workers=2"]  # a Chrome for each URL has its own tests
        self.env = clean_environment() | {"TMPDIR": str(self.temp), "SE_AVOID_STATS": "true"}
        self.env["SSL_CERT_DIR"] = str(folder)  # no public authority is needed, or loaded
        self.started = []
        self.may_fork = True
        self.older = set(psutil.pids())

    def workers(self, count):
        return [] if self.template == "selenium" else [f"--workers={count}"]

    def copy(self, addons=False):
        """From now on run a copy of the template, outside the repository."""
        target = shutil.copytree(ROOT / self.template, self.folder / "copy")
        if addons:
            shutil.copytree(ROOT / "addons", target / "addons")
        self.script = target / "crawl.py"

    def copy_script(self):
        """The same with a link to the repository's add-ons, which is quicker. Don't write there."""
        self.copy()
        self.script.with_name("addons").symlink_to(ROOT / "addons")

    @contextlib.contextmanager
    def as_released(self, version):
        """Within the block, run a released script with the add-ons of its own time."""
        today, folder = self.script, self.folder / version
        folder.mkdir(exist_ok=True)
        archive = from_history("archive", RELEASES[version], self.template, "addons")
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        self.script = folder / self.template / "crawl.py"
        yield
        self.script = today

    def write(self, name, text):
        """Save a file, such as an add-on, in the folder where the crawl runs."""
        (self.folder / name).write_text(textwrap.dedent(text), encoding="utf-8")

    def program(self, source):
        """From now on run this program, beside a copy of the template that it can import."""
        self.copy_script()
        self.may_fork = False
        self.script = self.script.with_name("program.py")
        self.script.write_text(textwrap.dedent(source), encoding="utf-8")

    def edit(self, *lines):
        """Add lines to scrape() in a copy, as a user would."""
        self.copy_script()
        body = "".join(f"    {line}\n" for line in lines)
        self.replace("\n\n# ==== Pages and state", f"{body}\n\n# ==== Pages and state")

    def replace(self, old, new):
        """Change the text of the copy's script, or of its package. It must be there, once."""
        files = [self.script, *self.script.parent.glob("crawlparts/**/*.py")]
        [file] = [file for file in files if old in file.read_text()]
        assert file.is_relative_to(self.folder) and file.read_text().count(old) == 1, old
        file.write_text(file.read_text().replace(old, new))

    def start(self, target, *flags, env=None, **popen):
        """Start a run, and return its process: a fork, unless Python's own start could matter."""
        url = getattr(target, "url", target)
        arguments = [self.script, *([url] if url else []), *self.flags, *flags]
        is_plain = not popen and all(map(READ_AFTER_IMPORTS.fullmatch, env or {}))
        needs_dask = "cluster" in str([*self.flags, *flags])
        env = self.env | ({} if needs_dask else LEAN) | (env or {})
        # Files, not pipes: a pipe that nobody is reading would fill and stall the crawl.
        out, err = (self.folder / f".{name}{len(self.started)}" for name in ("out", "err"))
        with out.open("wb") as stdout, err.open("wb") as stderr:
            if self.may_fork and is_plain:
                is_usual = self.script.parent in (ROOT / template for template in HTTP)
                kind = "dask" if needs_dask else self.template if is_usual else "plain"
                process = Fork(arguments, self.folder, env, (out, err), kind)
            else:
                process = subprocess.Popen(
                    [sys.executable, *arguments],
                    **{"stdout": stdout, "stderr": stderr, **popen},
                    env=env,
                    cwd=self.folder,
                    start_new_session=True,
                )
        self.started.append(process)

        def result(seconds=PATIENCE):
            code, origin = process.wait(seconds), re.match(r"https?://[^/]*|", url or "")[0]
            return Result(code, out.read_text("utf-8", "replace"), err.read_text(), origin)

        process.result = result
        return process

    def __call__(self, target, *flags, code=0, **options):
        """Run to the end."""
        result = self.start(target, *flags, **options).result()
        assert result.code == code, result
        return result

    def processes(self):
        """Return what is still running of all that this crawler's runs have started."""
        found, scripts = [], [process.pid for process in self.started if process.poll() is None]
        for pid in set(psutil.pids()) - self.older:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                marks = " ".join([process.environ().get("TMPDIR", ""), *process.cmdline()])
                is_ours = pid in scripts or str(self.temp) in marks
                if is_ours and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def assert_nothing_left(self):
        wait_until(lambda: not self.processes(), 5)
        assert list(self.temp.iterdir()) == []

    def close(self):
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                process.kill()
        for process in self.started:
            process.wait()
        shutil.rmtree(self.temp, ignore_errors=True)


def paste(crawl, recipe, **where):
    """Paste one of the manual's recipes into a copy of the script."""
    text = (ROOT / "docs/recipes" / recipe).read_text()
    paste_code(crawl, re.search(r"start:paste]\n(.*)\n *# --8<--", text, re.S)[1], **where)


def paste_code(crawl, code, over=r"def scrape\(.*?(?=# ==== Pages and state)"):
    if not crawl.script.is_relative_to(crawl.folder):
        crawl.copy_script()
    source, count = re.subn(over, lambda _: code + "\n\n\n", crawl.script.read_text(), flags=re.S)
    assert count == 1
    crawl.script.write_text(source)
