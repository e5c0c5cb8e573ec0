"""The suite that times the `hybrid` add-on."""

import report
import sites
from contenders import CHROME_ARGS, CHROMIUM, commands
from measure import compare


def hybrid(options):
    """All of A at 1 worker: in Chrome, and by HTTP with Chrome for a sample."""
    with sites.manual("A") as site:
        names = ["selenium", "selenium-hybrid", "crawlee-adaptive"]
        chosen = commands(options, names, site.url, 1)
        site.size = 20 if options.quick else 0
        for name, command in chosen.items():
            if name == "crawlee-adaptive":
                command += [site.size, CHROMIUM, *CHROME_ARGS]
            elif site.size:
                command += ["--max-pages", site.size]
        manual = compare(site, chosen, options.runs, limit=1800)
    report.walls({"A": manual})
    targets = report.Targets()
    targets.speed("A", manual, "selenium-hybrid", "selenium", 10)
    targets.speed("A", manual, "selenium-hybrid", "crawlee-adaptive", 1)
    targets.print()
