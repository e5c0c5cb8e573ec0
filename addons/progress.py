"""Show a live line of counts under the crawl's output. In a pipe it shows nothing.

Run:
    python crawl.py https://example.com --with progress

Needs: pip install rich
"""

import sys
import time

from rich.console import Console
from rich.live import Live
from rich.text import Text

from addons import Addon


class Progress(Addon):
    live: Live | None = None

    def start(self) -> None:
        if not sys.stderr.isatty():
            return
        self.done_before = len(self.run.visited)  # by earlier runs
        self.live = Live(
            console=Console(stderr=True, soft_wrap=True),
            get_renderable=self.line,
            redirect_stdout=sys.stdout.isatty(),  # so that the crawl's lines scroll above it
            transient=True,
        )
        self.live.start(refresh=True)

    def line(self) -> Text:
        run, done = self.run, len(self.run.visited)
        speed = (done - self.done_before) / max(time.monotonic() - run.started, 0.001)
        text = f"{done} done, {run.pending} pending, {run.errors} errors, {speed:.1f} pages/s"
        return Text(text, "bold", no_wrap=True)

    def finish(self) -> None:
        if self.live:
            self.live.stop()
