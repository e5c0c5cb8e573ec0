"""Keep the crawl in a file, so that the same command goes on where it stopped, even after a kill.

Run:
    python crawl.py https://example.com --with resume --state example.db
"""

from argparse import ArgumentParser
from pathlib import Path

import crawl
from addons import Addon


class Resume(Addon):
    def options(self, parser: ArgumentParser) -> None:
        add, default = parser.add_argument, "crawl.db"
        add("--state", dest="state_file", type=Path, default=default, metavar="FILE", help=default)
        add("--retry-failed", action="store_true", help="queue the failed URLs again")
        add("--fresh", action="store_true", help="forget the stored crawl and start over")

    def setup(self) -> None:
        self.store = self.run.open_store()

    def restore(self) -> None:
        """Every change here waits for the run's first commit, so a kill loses nothing."""
        run, db = self.run, self.store.db
        if self.args.fresh:
            for table in ("pages", "urls", "sitemaps"):
                db.execute(f"DELETE FROM {table}")
        if self.args.retry_failed:
            failed = "FROM pages WHERE outcome = 'error'"
            db.execute(f"INSERT INTO urls SELECT url, 'pending', depth, referrer, '' {failed}")
            db.execute(f"DELETE {failed}")

        for page in self.store.pages("url, outcome"):
            run.visited.add(page["url"])
            run.errors += page["outcome"] == "error"
            run.hooks.ask("queued", page["url"])

        # The flags and robots.txt may have changed, so every unfinished URL is judged anew.
        order = "depth, kind != 'pending', rowid"
        rows = db.execute(f"SELECT url, depth, referrer FROM urls ORDER BY {order}").fetchall()
        db.execute("DELETE FROM urls")
        for url, depth, referrer in rows:
            run.add(url, depth, referrer)
        if run.visited or rows:
            done = f"Resuming {self.store.name}: {len(run.visited)} done, {len(run.queue)} pending."
            crawl.warn(done if run.queue else f"{done} To start over, use --fresh.")
