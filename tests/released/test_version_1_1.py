"""The one-file scripts of version 1.1, and the files that it stored, still work."""

import csv
import json
from pathlib import Path

from support import HTTP, TEMPLATES, links, on, redirect, reply, turns

ADDONS = json.loads(Path(__file__).with_name("version-1.1.json").read_text())["addons"]
FORM = "<form method=post><input name=user><input type=password name=secret></form>"
# The add-ons that each template refuses, alone or beside the others. Each runs in another.
LEFT_OUT = {
    "threadpool": {"hybrid", "routes"},
    "asyncio": {"hybrid", "routes", "cluster"},
    "selenium": {"cluster"},
    "selenium-threaded": {"hybrid", "login"},
}


def log_in(handler):
    handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
    (redirect("/", Set_Cookie="in=1") if handler.command == "POST" else reply(FORM))(handler)


def column(crawl, name, heading):
    with (crawl.folder / "output" / name).open(encoding="utf-8-sig") as file:
        return [row[heading].split("/", 3)[-1] for row in csv.DictReader(file)]


def test_each_addon_runs_in_some_template():
    assert len(ADDONS) == 28 and not set.intersection(*LEFT_OUT.values())


@on(*TEMPLATES)
def test_a_script_of_that_version_with_all_addons(crawl, serve):
    crawl.copy_release("1.1")
    crawl.replace("\n\n# ==== Pages and", '    page.data["own"] = 1\n\n\n# ==== Pages and')
    site = serve({
        "/robots.txt": "User-agent: *\nDisallow: /no",
        "/login": log_in,
        "/": "<title>Home</title><img src=/dead.png><iframe src=/framed></iframe>"
        + links("no", "old?utm_x=1", "flaky", "x/y.pdf"),
        "/dead.png": reply(status=404),
        "/old": redirect("/new"),
        "/flaky": turns(reply("<p>", status=503), ""),
        "/x/y.pdf": reply("%PDF-", type="application/pdf"),
    }, "")  # fmt: skip
    site.pages["/sitemap.xml"] = f"{site.url}/listed"
    crawl.write("list.txt", "/named")
    names = [name for name in ADDONS if name not in LEFT_OUT[crawl.template]]
    flags = ["--delay=0.01", "--max-requests=99", "--download=pdf", "--urls=list.txt"]
    flags += ["--login-url=/login", "--username=me"] * ("login" in names)
    run = crawl(site, f"--with={','.join(names)}", *flags, env={"CRAWL_PASSWORD": "secret"})
    assert run.visits == ["/", "/flaky", "/framed", "/listed", "/named", "/new"]
    assert run.summary["Rejected"] == "1 (robots.txt 1)"
    assert (run.data["/"]["title"], run.data["/"]["own"]) == ("Home", 1)
    assert "login" not in names or site.header("/listed", "Cookie") == "in=1"
    assert column(crawl, "broken.csv", "url") == ["dead.png"]
    assert column(crawl, "files.csv", "url") == ["x/y.pdf"]
    assert len(column(crawl, "changes.csv", "url")) == 6
    assert "Markdown: 6 pages" in run.err and (crawl.folder / "report.html").exists()
    crawl.assert_nothing_left()


def test_pages_of_such_a_script_print_nothing(crawl, serve):
    crawl.copy_release("1.1")
    crawl.script = crawl.script.with_name("program.py")
    crawl.script.write_text(
        "import crawl, sys\nprint(len(list(crawl.pages(sys.argv[1], addons=['links', 'fast']))))"
    )
    assert crawl(serve({"/": links("a")}, "")).out == "2\n"


@on(*HTTP)
def test_a_crawl_that_it_began_is_finished_and_refreshed(crawl, serve):
    """This opens its state file, its cache file, and the ledgers of files and markdown."""
    site = serve({
        "/": reply("<p>Home<img src=/dead.png>" + links("a.pdf", "next"), ETag='"home"'),
        "/a.pdf": turns(reply("%PDF-1", type="application/pdf"), reply("%PDF-2", type=None)),
        "/next": "<p>Next" + links("/#missing"),
    })  # fmt: skip
    flags = ["--with=resume,cache,check,files,markdown,export", "--download=pdf"]
    with crawl.as_released("1.1"):
        crawl(site, *flags, "--max-pages=1")
    site.log.clear()
    run = crawl(site, *flags)
    assert run.visits == ["/next"] and "/" not in site.paths
    assert column(crawl, "broken.csv", "url") == ["#missing", "dead.png"]
    assert "Markdown: 2 pages" in run.err and "2 new" in run.err

    site.pages["/"] = reply(status=304)
    site.pages["/next"] = "<p>Changed"
    run = crawl(site, *flags, "--fresh")
    assert run.visits == ["/", "/next"] and "0 new, 1 changed, 1 unchanged" in run.err
    assert (crawl.folder / "output/files/a.pdf").read_text() == "%PDF-2"
    assert "Changed" in (crawl.folder / "output/markdown/next.md").read_text()
    assert "Warning" not in run.err
