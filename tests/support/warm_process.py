"""A program that imports the libraries once, and then forks to run each script it is sent.

A child runs its script as `python SCRIPT` would. The process is of one of these kinds:

plain                 for any script; it imports nothing of the project's
dask                  the same, with Dask
threadpool, asyncio   for that script of the repository, with its package and the add-ons
"""

import atexit
import contextlib
import gc
import importlib
import os
import pkgutil
import runpy
import sys
import tempfile
import types
from multiprocessing.connection import Connection
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXIT_CODES = []  # the one that the script gave, once it has ended
LIBRARIES = """
    argparse asyncio concurrent.futures.thread csv dataclasses encodings.idna html.entities
    getpass http.cookiejar secrets shlex sqlite3 ssl statistics urllib.request uuid
    anyio._backends._asyncio bs4 bs4.filter colored content_types defusedxml.ElementTree frostwork
    h11 httpcore httpx jinja2 json_repair price_parser protego pyreqwest.client rich.live
    sniffio tinycss2 turbohtml uvloop w3lib.encoding
    selenium.webdriver.chrome.options selenium.webdriver.chrome.remote_connection
    selenium.webdriver.chrome.service selenium.webdriver.remote.webdriver
"""


def import_for(kind):
    for name in LIBRARIES.split():
        with contextlib.suppress(ImportError):  # a script that needs it will say so
            importlib.import_module(name)
    importlib.import_module("soupsieve").compile("a")  # it builds its grammar on first use
    if kind == "dask":
        importlib.import_module("distributed")
    elif kind != "plain":
        path = sys.path[:]
        sys.path[:1] = [str(ROOT / kind), str(ROOT)]
        runpy.run_path(ROOT / kind / "crawl.py")
        addons = {addon.name for addon in pkgutil.iter_modules([ROOT / "addons"])}
        for name in ["_core.startup", *sorted(addons - {"cluster"})]:
            importlib.import_module(f"addons.{name}")
        sys.path[:] = path


def next_job(channel):
    """Return only in a child. The parent reports each child's id, and then its exit code."""
    with channel, contextlib.suppress(EOFError):
        while job := channel.recv():
            if not (pid := os.fork()):
                return job
            channel.send(pid)
            channel.send(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    os._exit(0)


def become(arguments, folder, env, outputs):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    for descriptor, path in enumerate(outputs, 1):
        with open(path, "wb") as file:
            os.dup2(file.fileno(), descriptor)
    sys.argv[:] = arguments
    sys.path[0] = os.path.dirname(os.path.realpath(arguments[0]))
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = arguments[0]
    with open(main.__file__, "rb") as file:
        code = compile(file.read(), main.__file__, "exec")
    try:
        exec(code, vars(main))
    except SystemExit as stop:
        EXIT_CODES.append(stop.code)
        raise


def exit_quickly():
    """Taking the libraries apart is half of a short run. After a signal it is done all the same."""
    if EXIT_CODES and EXIT_CODES[0] in range(128):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(EXIT_CODES[0])


if __name__ == "__main__":
    atexit.register(exit_quickly)  # it runs last
    import_for(sys.argv[2])
    gc.freeze()  # or each child's collector would copy all of this memory
    become(*next_job(Connection(int(sys.argv[1]))))
