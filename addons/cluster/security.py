"""Tells whether a connection to a cluster is safe from other people."""

import re

import distributed

IN_THE_CLEAR = "This crawl's passwords and cookies would travel unencrypted to"
USE_TLS = "Use a tls:// scheduler, with Dask's TLS settings."
UNHEARD = re.compile(r"(?:tls|wss)://.*|(?:\w+://)?(?:localhost|127\.[0-9.]+|\[::1\])(?::\d+)?/?")


def is_overheard(address: str) -> bool:
    """Return whether what is sent to an address leaves this machine without encryption."""
    return not UNHEARD.fullmatch(address)


def has_tls_settings() -> bool:
    settings = distributed.Security().get_tls_config_for_role("client")
    return bool(settings["ca_file"] and settings["cert"])
