"""The suite for the markdown add-on: what it keeps of two real manuals, and what it costs."""

import operator
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import report
import sites
from contenders import commands
from markdown_it import MarkdownIt
from measure import compare, run
from selectolax.lexbor import LexborHTMLParser

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What the add-on is not told: each manual's content, and the text that gives its frame away.
CONTENT = {"A": "body > div:not(.navheader):not(.navfooter)", "B": "[role=main]"}
FRAME = {
    "A": r"\[(Prev|Up|Home|Next)\]\(",
    "B": r"(?m)^#+ (Previous topic|Next topic|This Page|Navigation)$|\[Show Source\]",
}


def markdown(options):
    """What the Markdown of A and B keeps and drops, and its time beside fast alone."""
    results, targets, rows = {}, report.Targets(), []
    for name in "AB":
        with sites.manual(name) as site, tempfile.TemporaryDirectory(prefix="bench") as folder:
            chosen = commands(options, ["asyncio-fast", "asyncio-markdown"], site.url, 10)
            if len(chosen) < 2:
                return
            got = results[name] = compare(site, chosen, options.runs)
            pages = run([*chosen["asyncio-markdown"], "--markdown", folder], site).pages
            kept, total = judge(name, pages, Path(folder))
        for what in total:
            rows.append([name, what, kept[what], total[what]])
            goal = 95 if what.startswith("files") else 99
            targets.add(f"{name}: {what}", 100 * kept[what] / total[what], "at least", goal, "%")
        limit = round(2 * got["asyncio-fast"].wall + 1, 2)
        what = f"{name}: time with markdown, against twice that of fast and a second"
        targets.add(what, got["asyncio-markdown"].wall, "at most", limit, " s")
    report.costs(results)
    report.table(["Site", "What", "Found", "Of"], rows)
    targets.print()


def judge(name, pages, folder):
    """Read each file as CommonMark, and look in it for the parts of its page's content."""
    files = {}
    for path in folder.rglob("*.md"):
        _, head, text = path.read_text("utf-8").split("---\n", 2)
        files[re.match(r'url: "http://[^/]*(.*)"', head)[1]] = text
    if files.keys() != set(pages):
        sys.exit(f"FAILED: {len(pages)} pages of {name} gave {len(files)} files")
    kept, total = Counter(), Counter()
    for page, text in files.items():
        source = Path(sites.MANUALS[name] + page).read_text("utf-8")
        content = LexborHTMLParser(source).css(CONTENT[name])
        rendered = [LexborHTMLParser(READER.render(text)).body]
        for what, (parts, agree) in PARTS.items():
            found = parts(rendered)
            for part in parts(content):
                match = next((n for n, other in enumerate(found) if agree(part, other)), None)
                total[what] += 1
                if match is not None:
                    kept[what] += 1
                    del found[match]
        total["files without the frame"] += 1
        kept["files without the frame"] += not re.search(FRAME[name], text)
    return kept, total


def within(roots, css):
    return [node for root in roots for node in root.css(css)]


def letters(node):
    return re.sub(r"[\W_]", "", node.text())


def code_blocks(roots):
    return [node.text().strip("\n") for node in within(roots, "pre")]


def headings(roots):
    return [(node.tag, letters(node)) for node in within(roots, "h1, h2, h3, h4, h5, h6")]


def table_rows(roots):
    rows = ([text for text in map(letters, row.iter()) if text] for row in within(roots, "tr"))
    return [row for row in rows if row]


def has_cells(row, other):
    """A row may have gained cells, where a merged one is repeated."""
    rest = iter(other)
    return all(cell in rest for cell in row)


PARTS = {
    "code blocks, exact": (code_blocks, operator.eq),
    "headings": (headings, operator.eq),
    "table rows": (table_rows, has_cells),
}
