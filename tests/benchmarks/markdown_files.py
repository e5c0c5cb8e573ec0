"""The suite for the markdown add-on: what it keeps of five generators' sites, and what it costs."""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import built_sites
import report
import sites
from contenders import command, commands
from markdown_judge import Truth, judge
from measure import compare, run

SPHINX = r"(?m)^#+ (Previous topic|Next topic|This Page|Navigation|Quick search)$|\[Show Source\]"
TRUTHS = {
    "A": Truth("body > div:not(.navheader):not(.navfooter)", r"\[(Prev|Up|Home|Next)\]\("),
    "B": Truth("[role=main]", SPHINX),
    "Flask": Truth("[role=main]", SPHINX),
    "Material": Truth(
        "article",
        r"Table of contents|Back to top|Edit this page|Skip to content|Made with",
        tools="button, .linenos",
    ),
    "VitePress": Truth(
        ".vp-doc",
        r"On this page|Edit this page|(Previous|Next) page|Skip to content|Permalink",
        tools="button, span.lang, .line-numbers-wrapper",
    ),
}
GOALS = {  # in per cent; 99 for the rest
    "words": 99.5,
    "languages of code blocks": 95,
    "files without navigation": 100,
    "files without emphasis tags": 100,
}


def markdown(options):
    """What the Markdown of five sites keeps and drops, and what it costs on A and B."""
    if not {"asyncio-fast", "asyncio-markdown"} <= {*options.only}:
        return
    roots = {
        **sites.MANUALS,
        "Flask": "/usr/share/doc/python-flask-doc/html",
        "Material": built_sites.material(),
        "VitePress": built_sites.vitepress(),
    }
    results, targets, rows = {}, report.Targets(), []
    for name, root in roots.items():
        with sites.manual(name, root) as site:
            kept, total = judge_site(site, root)
            if name in sites.MANUALS:
                results[name] = measure_cost(site, options, targets)
        for what in +total:
            rows.append([name, what, kept[what], total[what]])
            share = 100 * kept[what] / total[what]
            targets.add(f"{name}: {what}", share, "at least", GOALS.get(what, 99), "%")
    report.costs(results)
    report.table(["Site", "What", "Found", "Of"], rows)
    targets.print()


def measure_cost(site, options, targets):
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        built_sites.unpack_release(Path(folder))
        chosen = commands(options, ["asyncio-fast", "asyncio-markdown"], site.url, 10)
        chosen["version 1.1"] = command("asyncio-markdown", site.url, 10, root=Path(folder))
        got = compare(site, chosen, options.runs)
    ratio = got["asyncio-markdown"].cpu / got.pop("version 1.1").cpu
    targets.add(f"{site.name}: CPU with markdown, against version 1.1", ratio, "at most", 1.25)
    return got


def judge_site(site, root):
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        pages = run([*command("asyncio-markdown", site.url, 10), "--markdown", folder], site).pages
        files = {}
        for path in Path(folder).rglob("*.md"):
            _, head, text = path.read_text("utf-8").split("---\n", 2)
            files[re.match(r'url: "http://[^/]*(.*)"', head)[1]] = text
    if files.keys() != set(pages):
        sys.exit(f"FAILED: {len(pages)} pages of {site.name} gave {len(files)} files")
    kept, total = Counter(), Counter()
    for page, text in files.items():
        html = Path(f"{root}{page}{'index.html' * page.endswith('/')}").read_text("utf-8")
        for what, found, wanted in judge(html, text, TRUTHS[site.name]):
            kept[what] += found
            total[what] += wanted
    return kept, total
