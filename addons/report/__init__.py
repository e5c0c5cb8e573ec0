"""Write one HTML file about the crawl: broken URLs and all their linking pages, redirects and more.

Run:
    python crawl.py https://example.com --with report,metadata --report example.html

Needs: pip install jinja2
"""

import base64
import hashlib
from argparse import ArgumentParser
from datetime import datetime, timezone
from pathlib import Path

import jinja2

import crawl
from addons import Addon
from addons._lib.files import check_writable, replacing
from addons.report.findings import Findings
from addons.report.sections import map_sections

TEMPLATE = Path(__file__).with_name("report.html")
EXIT_BROKEN = 3


class Report(Addon):
    def options(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--report", type=Path, default="report.html", metavar="FILE", help="(report.html)")
        add(
            "--fail-on-broken",
            action="store_true",
            help=f"exit with {EXIT_BROKEN} if a URL is broken or no page was read",
        )

    def setup(self) -> None:
        self.path: Path = self.args.report
        check_writable(self.path, self.run.state_file)
        self.template = load_template()
        self.store = self.run.open_store()

    def finish(self) -> None:
        found = Findings(self.store, self.args.start_url)
        parts = self.template.generate(
            found=found,
            site_map=map_sections(found.rows.values()),
            host=self.run.host,
            start_url=self.args.start_url,
            written=datetime.now(timezone.utc),
            ignored=sorted(crawl.IGNORED_EXTENSIONS),
        )
        with replacing(self.path) as file:
            file.writelines(parts)
        crawl.warn(f"Report written to {self.path}")

        if self.args.fail_on_broken and (reason := reason_to_fail(found)):
            crawl.warn(f"--fail-on-broken: {reason}.")
            self.run.exit_code = self.run.exit_code or EXIT_BROKEN


def reason_to_fail(found: Findings) -> str:
    if broken := found.counts["error"]:
        return "1 URL is broken" if broken == 1 else f"{broken} URLs are broken"
    return "" if found.counts["visit"] else "no page was read"


def load_template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"csp_hash": csp_hash, "number": "{:,}".format}
    return environment.from_string(TEMPLATE.read_text("utf-8"))


def csp_hash(source: str) -> str:
    """Return the name by which a Content-Security-Policy allows this one script or style sheet."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
