"""pyreqwest's clients, set up to act as the script's own does, and an event loop for them."""

import asyncio
import sys
import traceback
from datetime import timedelta
from typing import Any

from pyreqwest.client import Client, ClientBuilder

# Each response is handed over from pyreqwest's thread, which costs uvloop far less than asyncio.
if sys.platform == "win32":  # which has no uvloop
    from asyncio import new_event_loop as new_loop
else:
    from uvloop import new_event_loop as new_loop

__all__ = ["Clients", "new_loop"]


class Clients(dict[str, Client]):
    """The client for each scheme, made when it is first needed."""

    def __init__(self, session: Any) -> None:
        self.session = session

    def __missing__(self, scheme: str) -> Client:
        builder = ClientBuilder().no_proxy().follow_redirects(False).referer(False)
        builder = builder.gzip(False).deflate(False).brotli(False).zstd(False)  # Body unpacks
        # Just short of the timer, which cannot tell a slow connection from a slow answer.
        builder = builder.connect_timeout(timedelta(seconds=0.9 * self.session.timeout))
        if scheme == "https":
            for certificate in self.session.settings["verify"].get_ca_certs(binary_form=True):
                builder = builder.add_root_certificate_der(certificate)
        else:  # it never meets a certificate, and so need not find any to trust
            builder = builder.danger_accept_invalid_certs(True)
        return self.setdefault(scheme, builder.build())

    async def close(self) -> None:
        for client in self.values():
            await client.close()
        while is_waking_a_loop():  # if Python exited under pyreqwest's thread, it would abort
            await asyncio.sleep(0.001)


def is_waking_a_loop() -> bool:
    """Return whether some thread is still within the call that hands a result to a loop."""
    call = asyncio.BaseEventLoop.call_soon_threadsafe.__code__
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return any(frame.f_code is call for stack in stacks for frame, _ in stack)
