"""Runs the crawl in an event loop that a signal can always stop."""

import asyncio
import signal
import sys
import threading
import traceback
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from ..console import say
from ..scraping import run_scrape
from ..signals import signals_to


def run_in_own_loop(
    engine: AsyncIterator[object], new_loop: Callable[[], asyncio.AbstractEventLoop] | None = None
) -> None:
    """Run an engine to its end. Unlike asyncio.run, Ctrl-C does not wait for name look-ups."""

    async def to_the_end() -> None:
        async for _ in engine:
            pass

    loop, work = (new_loop or asyncio.new_event_loop)(), to_the_end()
    with signals_to(partial(between_steps, loop, signal.getsignal(signal.SIGINT))):
        if is_in_a_loop():  # as in a notebook; a thread can run only one loop
            ThreadPoolExecutor(1).submit(loop.run_until_complete, work).result()
        else:
            loop.run_until_complete(work)
    loop.close()


async def cancel_all(tasks: list[asyncio.Task[None]]) -> None:
    """Cancel the tasks until all have ended: a library may swallow a cancellation."""
    while not all(task.done() for task in tasks):
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=0.1)


def between_steps(loop: asyncio.AbstractEventLoop, handler: Any, number: int, frame: Any) -> None:
    """Handle a signal between the loop's steps: within one, a library could swallow the exit."""
    may_block = (run_scrape.__code__, say.__code__)  # but don't wait for these
    if any(caller.f_code in may_block for caller, _ in traceback.walk_stack(frame)):
        handler(number, frame)
    elif loop.is_running():
        # The loop may block in one of them first, so the signal comes again until it is handled.
        reminder = threading.Timer(0.1, repeat_signal, [loop, number])
        reminder.daemon = True
        reminder.start()
        loop.call_soon_threadsafe(reminder.cancel)
        loop.call_soon_threadsafe(handler, number, frame)


def repeat_signal(loop: asyncio.AbstractEventLoop, number: int) -> None:
    if sys.platform != "win32" and loop.is_running():
        signal.pthread_kill(threading.main_thread().ident or 0, number)


def is_in_a_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False
