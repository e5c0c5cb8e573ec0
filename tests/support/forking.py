"""Runs a script in a fork of a warm process, which spares it Python's start and its imports."""

import atexit
import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PROGRAM = Path(__file__).with_name("warm_process.py")
# httpx imports click and trio if it can, which is a third of a run's start. A copied folder has
# neither; only Dask needs one.
LEAN = {"PYTHONPATH": str(Path(__file__).with_name("absent"))}
idle = defaultdict(list)  # channels to warm processes, by kind. Each runs one script at a time


def warm_up(kind):
    """Start a warm process, which ends when its channel closes."""
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, PROGRAM, str(theirs.fileno()), kind],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=os.environ | ({} if kind == "dask" else LEAN),
            start_new_session=True,
        )
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


class Fork:
    """A running script, with stdout and stderr in two files. It is used like a Popen."""

    def __init__(self, arguments, folder, env, outputs, kind):
        self.args, self.pool, self.returncode = arguments, idle[kind], None
        self.channel = self.pool.pop() if self.pool else warm_up(kind)
        self.channel.send(([*map(str, arguments)], str(folder), env, [*map(str, outputs)]))
        self.pid = self.channel.recv()

    def poll(self, seconds=0):
        if self.returncode is None and self.channel.poll(seconds):
            self.returncode = self.channel.recv()
            self.pool.append(self.channel)
        return self.returncode

    def wait(self, seconds=None):
        if self.poll(seconds) is None:
            raise subprocess.TimeoutExpired(self.args, seconds)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
