"""Gets a chromedriver, if none that is installed will do."""

import shutil
import sys
from functools import partial
from pathlib import Path

from ..console import describe


def download_driver() -> str:
    """Download a chromedriver that fits the installed Chrome, and return its path."""
    from webdriver_manager.chrome import ChromeDriverManager  # slow to import, seldom needed
    from webdriver_manager.core.constants import DEFAULT_USER_HOME_CACHE_PATH

    kind = "google-chrome"
    if not shutil.which(kind) and any(map(shutil.which, ["chromium", "chromium-browser"])):
        kind = "chromium"
    try:
        # An interrupted download leaves its lock behind, and no later one would ever get it.
        for lock in Path(DEFAULT_USER_HOME_CACHE_PATH).rglob(".wdm-lock-chromedriver*"):
            lock.unlink(missing_ok=True)
        manager = ChromeDriverManager(chrome_type=kind)
        manager.http_client.get = partial(manager.http_client.get, timeout=10)
        return str(manager.install())
    except Exception as error:
        cause = f"no working chromedriver on PATH, and its download failed ({describe(error)})"
        sys.exit(f"Failed to start Chrome: {cause}. Install one, or name it with --driver.")
