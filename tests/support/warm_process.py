"""A program that imports the libraries once, and then forks to run each script it is sent.

It imports nothing of the project's. A child runs its script as `python SCRIPT` would.
"""

import contextlib
import gc
import importlib
import os
import sys
import tempfile
import types
from multiprocessing.connection import Connection

LIBRARIES = """
    argparse asyncio concurrent.futures.thread csv dataclasses encodings.idna html.entities
    getpass http.cookiejar pkgutil runpy secrets shlex sqlite3 ssl statistics urllib.request uuid
    anyio._backends._asyncio bs4 bs4.filter colored content_types defusedxml.ElementTree frostwork
    h11 httpcore httpx jinja2 protego pyreqwest.client rich.live sniffio tinycss2 turbohtml
    uvloop w3lib.encoding
    selenium.webdriver.chrome.options selenium.webdriver.chrome.remote_connection
    selenium.webdriver.chrome.service selenium.webdriver.remote.webdriver
"""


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
    exec(code, vars(main))


if __name__ == "__main__":
    for name in [*LIBRARIES.split(), *sys.argv[2:]]:
        with contextlib.suppress(ImportError):  # a script that needs it will say so
            importlib.import_module(name)
    gc.freeze()  # or each child's collector would copy all of this memory
    become(*next_job(Connection(int(sys.argv[1]))))
