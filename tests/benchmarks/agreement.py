"""The suites that time nothing: they check our answers against other programs'."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import report
import sites
from contenders import commands, label
from measure import require_same, run
from selectolax.lexbor import LexborHTMLParser

from crawlparts.encodings import decode
from crawlparts.markup import find_hrefs

MANUALS = {
    "python3.11-doc": sites.MANUALS["B"],
    "sqlite3-doc": "/usr/share/doc/sqlite3",
    "apache2-doc": "/usr/share/doc/apache2-doc/manual",
}


def up_to_the_fragment(hrefs):
    return {href.partition("#")[:2] for href in hrefs}


def links(options):
    """The hrefs that the templates read against selectolax's, on every page of three manuals."""
    rows, differences = [], []
    for package, folder in MANUALS.items():
        # Apache's untranslated pages are symbolic links to the English ones.
        files = [path for path in sorted(Path(folder).rglob("*.html")) if not path.is_symlink()]
        if not files:
            sys.exit(f"FAILED: {folder} has no pages. Does dpkg exclude /usr/share/doc here?")
        hrefs, before = 0, len(differences)
        for path in files:
            html, _ = decode(bytearray(path.read_bytes()), "text/html")
            ours = up_to_the_fragment(find_hrefs(html)["a"])
            anchors = LexborHTMLParser(html).css("a[href]")
            theirs = up_to_the_fragment(a.attributes["href"] or "" for a in anchors)
            hrefs += len(theirs)
            if ours != theirs:
                differences.append(f"{path}: lacks {theirs - ours}, adds {ours - theirs}")
        rows.append([package, len(files), hrefs, len(differences) - before])
    report.table(["Manual", "Pages", "Hrefs, distinct in each page", "Pages that differ"], rows)
    if differences:
        sys.exit("\n".join(["FAILED: the hrefs differ", *differences[:20]]))


def wget(options):
    """What the HTTP templates request of A against what wget does; 40 pages of A in Chrome."""
    with sites.manual("A") as site:
        flags = ["--no-config", "-q", "-r", "-l", "inf", "--follow-tags=a", "-e", "robots=off"]
        pages = run(["wget", *flags, site.url], site).pages
        expected = [path for _, path, _ in site.requests()]
        rows = [["wget", len(expected), len(pages)]]
        for name, command in commands(options, ["threadpool", "asyncio"], site.url, 10).items():
            pages = run(command, site).pages
            requested = [path for _, path, _ in site.requests()]
            require_same("wget", expected, name, requested)
            if len(requested) != len(set(requested)):
                sys.exit(f"FAILED: {name} requested a page twice")
            rows.append([label(name), len(requested), len(pages)])
        report.table(["Crawler", "Requests", "HTML pages"], rows)

        rows = []
        names = ["selenium", "selenium-threaded"]
        for name, command in commands(options, names, site.url, 4).items():
            with tempfile.TemporaryFile("w+") as stdout:
                pages = run([*command, "--max-pages", 40], site, stdout=stdout).pages
                stdout.seek(0)
                lines = Counter(line.partition(" ")[0] for line in stdout)
            rows.append([label(name), len(pages), lines["visit"], lines["error"]])
        report.table(["Crawler", "HTML pages served", "Visits", "Errors"], rows)
        if any(row[1:] != [40, 40, 0] for row in rows):
            sys.exit("FAILED: each Chrome template must visit 40 pages with no error")
