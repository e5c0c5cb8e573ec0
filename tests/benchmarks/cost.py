"""The suites that check that time and memory stay in bounds."""

import report
import sites
from contenders import commands, label
from measure import compare, medians, run


def scale(options):
    """C at 100 workers, with 2,000 pages and with 20,000."""
    small_and_large(options, ["threadpool-reuse", "asyncio"], 2000, delay=0.05)


def growth(options):
    """The fast add-on on C with no delay, at 100 workers, with 10,000 pages and with 100,000."""
    small_and_large(options, ["asyncio-fast"], 10_000, delay=0)


def small_and_large(options, names, size, delay):
    targets = report.Targets()
    with (
        sites.generated(options, size, delay) as small,
        sites.generated(options, 10 * size, delay) as large,
    ):
        # The time of a run that takes no page is subtracted, or it would flatter the large site.
        cases = {
            "start-up": (small, ["--max-pages", 0]),
            "small": (small, []),
            "large": (large, []),
        }
        rows = {}
        for _ in range(options.runs):
            for case, (site, flags) in cases.items():
                for name, command in commands(options, names, site.url, 100).items():
                    got = run(command + flags, site) if flags else once(site, name, command)
                    rows.setdefault(name, {}).setdefault(case, []).append(got)
    results = {f"C, {small.size:,} pages": {}, f"C, {large.size:,} pages": {}}
    for name, by_case in rows.items():
        start, few, many = map(medians, by_case.values())
        for by_name, got in zip(results.values(), (few, many), strict=True):
            by_name[name] = got
        ratio = (many.wall - start.wall) / large.size / ((few.wall - start.wall) / small.size)
        what = f"{label(name)}: time a page, large to small, less {start.wall:.2f} s of start-up"
        targets.add(what, ratio, "at most", 1.2)
        each = (many.memory - few.memory) * 1e6 / (large.size - small.size)
        targets.add(f"{label(name)}: memory for each known URL", each, "at most", 400, " bytes")
        targets.add(f"{label(name)}: peak memory", many.memory, "under", 150, " MB")
    report.costs(results)
    targets.print()


def once(site, name, command):
    return compare(site, {name: command}, 1)[name]


def store(options):
    """100,000 pages of 20 links, with no delay, stored and exported. One run, at 10 workers."""
    targets = report.Targets()
    with sites.generated(options, 100_000, delay=0) as site:
        results = compare(site, commands(options, ["asyncio-store"], site.url, 10), 1, limit=1800)
    for name, got in results.items():
        targets.add(f"{label(name)}: peak memory", got.memory, "under", 200, " MB")
    report.costs({"C, no delay": results})
    targets.print()


HUGE = {"endless": "an endless body", "gzip": "1 GB of gzipped spaces"}
TANGLED = {
    "tags": "1 MB of `<a <a <a`",
    "nested": "1 MB of tags that never close",
    "comments": "1 MB of unclosed comments",
    "quotes": "1 MB of unclosed quotes",
}


def hostile(options):
    """Single pages that are made to exhaust a crawler's memory or time."""
    results, targets = {}, report.Targets()
    with sites.hostile() as site:
        for path, case in ({"empty": "an empty page"} | HUGE | TANGLED).items():
            chosen = commands(options, ["asyncio", "asyncio-fast"], f"{site.origin}/{path}", 10)
            results[case] = compare(site, chosen, options.runs, limit=120)
    for name, empty in results["an empty page"].items():
        for case in HUGE.values():
            memory = results[case][name].memory
            targets.add(f"{label(name)}: peak memory for {case}", memory, "under", 300, " MB")
        for case in TANGLED.values():
            extra = results[case][name].wall - empty.wall
            targets.add(f"{label(name)}: extra time for {case}", extra, "under", 1, " s")
    report.costs(results)
    targets.print()
