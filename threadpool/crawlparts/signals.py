"""Turns Ctrl-C, SIGTERM and SIGHUP into an orderly exit."""

import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import current_thread, main_thread
from typing import Any

from .console import drop_stalled_output


@contextmanager
def signals_to(handler: Any) -> Iterator[None]:
    """Send Ctrl-C, SIGTERM and SIGHUP to a handler for a while, if this is the main thread."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)  # the terminal was closed, and this is not under nohup
    with ExitStack() as undo:
        for number in numbers if current_thread() is main_thread() else []:
            previous = signal.signal(number, handler) or signal.SIG_DFL
            undo.callback(signal.signal, number, previous)
        yield


def interrupt(signal_number: int, frame: object) -> None:
    """Turn a signal into an exit with the code that shells expect."""
    if not isinstance(sys.exc_info()[1], SystemExit):  # unless already on the way out
        sys.exit(128 + signal_number)


def uninterrupted() -> AbstractContextManager[None]:
    """Let no signal cut a block short. One only frees it from a reader that has stalled."""
    return signals_to(drop_stalled_output)
