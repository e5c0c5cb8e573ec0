"""The suites that time the HTTP templates."""

import tempfile
from pathlib import Path

import report
import sites
from contenders import commands, copy_with_scrape, label
from measure import compare


def http(options):
    """Links only, with the HTTP templates and their peers: A and B at 10 workers, C at 100."""
    names = ["scrapy", "crawlee", "wget2", "threadpool", "threadpool-reuse", "asyncio"]
    names += ["asyncio-fast", "asyncio-fast-addons"]
    results, targets = {}, report.Targets()
    for site, workers in sites.standard(options):
        chosen = commands(options, names, site.url, workers)
        if not chosen:
            return
        got = results[site.name] = compare(site, chosen, options.runs)
        targets.speed(site.name, got, "asyncio", "crawlee", 1)
        for peer in ("scrapy", "crawlee"):
            targets.cost(site.name, got, "asyncio", peer, "under", 1, "memory")
        targets.speed(site.name, got, "asyncio-fast", "crawlee", 3 if site.name == "A" else 2.7)
        targets.speed(site.name, got, "asyncio-fast-addons", "crawlee", 2)
    report.costs(results)
    targets.print()


def limit(options):
    """C at 10 workers, where no crawler can beat pages x delay / workers."""
    delay, workers, targets = 0.05, 10, report.Targets()
    with sites.generated(options, delay=delay) as site:
        chosen = commands(options, ["threadpool", "threadpool-reuse", "asyncio"], site.url, workers)
        results = compare(site, chosen, options.runs)
    best = site.size * delay / workers
    for name, got in results.items():
        what = f"{label(name)}: share of the limit of {best:g} s"
        targets.add(what, 100 * best / got.wall, "at least", 85, "%")
    report.costs({"C": results})
    targets.print()


def addons(options):
    """What robots, retry, resume and export cost together: A and B at 10 workers, C at 100."""
    names = ["threadpool", "threadpool-addons", "asyncio", "asyncio-addons"]
    results, targets = {}, report.Targets()
    for site, workers in sites.standard(options):
        chosen = commands(options, names, site.url, workers)
        got = results[site.name] = compare(site, chosen, options.runs)
        for bare in ("threadpool", "asyncio"):
            targets.cost(site.name, got, f"{bare}-addons", bare, "at most", 1.3)
    report.costs(results)
    targets.print()


def cluster(options):
    """Threads against a local Dask cluster with a process for each core, at 10 workers."""
    names, targets = ["threadpool", "threadpool-cluster"], report.Targets()
    with sites.manual("B") as site, tempfile.TemporaryDirectory(prefix="bench") as folder:
        copy_with_scrape(Path(folder), '    page.data["tags"] = len(page.soup.find_all())')
        chosen = commands(options, names, site.url, 10, root=Path(folder))
        heavy = compare(site, chosen, options.runs, limit=900, alone=True)
    with sites.manual("A") as site:
        chosen = commands(options, names, site.url, 10)
        light = compare(site, chosen, options.runs, alone=True)
        one_page = {name: [*command, "--max-pages", 1] for name, command in chosen.items()}
        start = compare(site, one_page, options.runs, alone=True)
    results = {"B, scrape() builds each tree": heavy, "A, unedited": light}
    report.walls(results)
    targets.speed("B", heavy, "threadpool-cluster", "threadpool", 1.5)
    targets.print()

    rows = []
    for case, by_name in results.items():
        if got := by_name.get("threadpool-cluster"):
            each = (got.cpu - start["threadpool-cluster"].cpu) / (len(got.pages) - 1)
            rows.append([case, f"{each * 1000:.2f}", round(1 / each)])
    head = ["Case", "Coordinator's own CPU ms a page, less start-up", "Pages a second it can feed"]
    report.table(head, rows)
