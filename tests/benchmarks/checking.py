"""The suite that compares the check add-on with lychee."""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import report
import sites
from contenders import command, commands
from measure import ENV, compare, run

KNOWN = {"/whatsnew/changelog.html", "/glossary.html#index-19", "/glossary.html#index-20"}


def check(options):
    """Assets and anchors of B. lychee can't crawl, so it is given the pages that we find."""
    targets = report.Targets()
    with sites.manual("B") as site, tempfile.TemporaryDirectory(prefix="bench") as folder:
        ours = our_findings(site, Path(folder))
        if not ours >= KNOWN:
            sys.exit(f"FAILED: check missed {sorted(KNOWN - ours)}")
        chosen = commands(options, ["asyncio-check", "asyncio-report"], site.url, 10)
        if "lychee" in options.only:
            pages = Path(folder, "pages.txt")
            pages.write_text("".join(f"{site.origin}{path}\n" for path in site.pages()))
            chosen["lychee"] = [*command("lychee", site.origin, 10), "--files-from", pages]
            if (theirs := lychees_findings(site, chosen["lychee"])) != ours:
                sys.exit(f"FAILED: only check or only lychee found {sorted(ours ^ theirs)}")
        results = compare(site, chosen, options.runs)
    print(f"\nFindings: {', '.join(sorted(ours))}")
    targets.cost("B", results, "asyncio-check", "lychee", "under", 1, "cpu")
    report.costs({"B": results})
    targets.print()


def our_findings(site, folder):
    run([*command("asyncio-check", site.url, 10), "--with=export", f"--output={folder}"], site)
    with (folder / "broken.csv").open(encoding="utf-8-sig") as file:
        return {row["url"].removeprefix(site.origin) for row in csv.DictReader(file)}


def lychees_findings(site, lychee):
    words = [*map(str, lychee), "--format=json"]
    printed = subprocess.run(words, env=ENV, capture_output=True, timeout=300).stdout
    urls = {
        error["url"] for errors in json.loads(printed)["error_map"].values() for error in errors
    }
    found = {url.removeprefix(site.origin) for url in urls}
    # It names a missing page once for each fragment, and we name it once.
    return {page if (page := url.partition("#")[0]) in found else url for url in found}
