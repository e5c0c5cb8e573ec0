"""The suite that times the Chrome templates."""

import report
import sites
from contenders import CHROME_ARGS, CHROMIUM, command, commands
from measure import compare, run


def chrome(options):
    """40 pages of A in one Chrome; then 40 pages that are answered after 1 s, at 4 workers."""
    with sites.manual("A") as site:
        site.size = 4 if options.quick else 40
        chosen = commands(options, ["selenium", "driver-loop", "crawlee-playwright"], site.url, 1)
        if "selenium" in chosen:
            chosen["selenium"] += ["--max-pages", site.size]
        if "crawlee-playwright" in chosen:
            chosen["crawlee-playwright"] += [site.size, CHROMIUM, *CHROME_ARGS]
        if "driver-loop" in chosen:
            # One worker takes the pages in the same order in every template.
            scout = [*command("threadpool", site.url, 1), "--max-pages", site.size]
            urls = " ".join(site.origin + path for path in run(scout, site).pages)
            chosen["driver-loop"] = command("driver-loop", urls, 1)
        manual = compare(site, chosen, options.runs)
    with sites.generated(options, 40, delay=1) as site:
        names = ["selenium", "selenium-threaded-reuse", "selenium-threaded"]
        slow = compare(site, commands(options, names, site.url, 4), options.runs)
    report.walls({"A": manual, "answered after 1 s": slow})
    targets = report.Targets()
    targets.cost("A", manual, "selenium", "driver-loop", "at most", 1.5)
    targets.speed("answered after 1 s", slow, "selenium-threaded-reuse", "selenium", 2.5)
    targets.print()
