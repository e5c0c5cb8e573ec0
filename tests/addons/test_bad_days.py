"""Faults that used to cost results in silence."""

import gzip

import pytest

from support import HTTP, POLICY, hang, links, on, redirect, reply, slow, turns, wait_until
from support.shop import SCRAPER, product, shop, table

WRITER = """
import csv, gzip
file = {}
rows = csv.writer(file)
rows.writerow(["url"])
def scrape(page):
    rows.writerow([page.url.rpartition("/")[2] or "home"])
"""


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("async def scrape(page): page.data['a'] = 1", "must not be async"),
        ("def scrape(page): yield {'a': 1}", "must not yield"),
        (
            "from addons import Addon\nclass A(Addon):\n async def scrape(s, page): 1",
            "not be async",
        ),
    ],
)
def test_a_scrape_that_would_never_run_is_refused(crawl, serve, source, message):
    crawl.write("mine.py", source)
    site = serve()
    error = crawl(site, "--with=mine.py", code=2).err
    assert message in error and 'page.data["name"] = name' in error and site.paths == []


def test_the_scripts_own_scrape_must_not_yield_or_return_its_data(crawl, serve):
    site = serve({"/": links("a")}, "")
    crawl.edit("return {'a': 1}")
    assert crawl(site).err.count("what scrape() returns is not kept. Put results on the page") == 1
    crawl.replace("return {'a'", "yield {'a'")
    assert "must not yield" in crawl(site, code=2).err


def test_a_file_may_have_both_an_addon_and_scrape(crawl, serve):
    crawl.write("both.py", """
        from addons import Addon
        class NoDrafts(Addon):
            def reject(self, url, depth): return "draft" if "draft" in url else None
        def scrape(page): page.data["a"] = 1
    """)  # fmt: skip
    assert crawl(serve({"/": links("draft")}), "--with=both.py").data == {"/": {"a": 1}}


@pytest.mark.parametrize("how", ["signal", "--max-time=3"])
@on(*HTTP)
def test_rows_in_a_files_buffer_survive_an_early_end(crawl, serve, how):
    crawl.write("mine.py", WRITER.format("gzip.open('rows.gz', 'wt', newline='')"))
    site = serve({"/": links("a", "b"), "/a": "", "/b": hang})
    process = crawl.start(site, "--with=mine.py,fast", "--workers=1", *[how] * (how != "signal"))
    if how == "signal":
        wait_until(lambda: "/b" in site.paths)
        process.send_signal(2)
    assert process.result().summary["Visited"] == "2"
    assert gzip.decompress((crawl.folder / "rows.gz").read_bytes()).split() == b"url home a".split()


@pytest.mark.cold  # Python flushes the file as it exits
def test_a_clusters_workers_write_to_the_crawls_file_and_scrape_a_page_once(crawl, serve):
    crawl.write("mine.py", WRITER.format("open('rows.csv', 'w', newline='')"))
    site = serve({"/": links(*range(20), "old"), "/old": redirect("/")}, "")
    crawl(site, "--with=mine.py,cluster")
    urls = [row["url"] for row in table(crawl, "rows.csv")]
    assert sorted(urls) == sorted(["home", *map(str, range(20))])


@pytest.mark.parametrize("workers", [1, 3])
@on(*POLICY)
def test_a_page_is_scraped_once_however_many_redirects_end_on_it(crawl, serve, workers):
    crawl.edit("page.data['n'] = 1", "warn(f'scraped {page.url.rpartition(chr(47))[2]}')")
    site = serve({"/": links("x", "y", "to-a", "to-b", "to-b-too", "a"), "/a": slow(0.1)}, "")
    site.pages |= {"/x": redirect("/"), "/y": redirect("/"), "/to-a": redirect("/a")}
    site.pages |= {"/to-b": redirect("/b"), "/to-b-too": redirect("/b")}
    run = crawl(site, *crawl.workers(workers))
    assert sorted(run.err.splitlines()) == ["scraped ", "scraped a", "scraped b"]
    assert sorted(run.data) == ["/", "/a", "/b"] and run.summary["Visited"] == "8"


def test_with_a_cache_a_finished_crawl_starts_the_next(crawl, serve):
    site, flags = serve(shop(2)), ["--with=resume", "--watch=page"]
    crawl(site, *flags, "--max-pages=2")
    assert crawl(site, *flags).visits == ["/p/1"]
    site.pages["/p/0"] = product(0, "7")
    assert "1 changed, 2 unchanged" in crawl(site, *flags).err
    assert crawl(site, *flags, "--offline").visits == []


def test_a_crawl_whose_files_are_pending_is_not_finished(crawl, serve):
    site = serve({"/": links("a.pdf"), "/a.pdf": reply("%PDF-", type=None)})
    crawl(site, "--with=resume,cache", "--download=pdf", "--max-requests=1")
    crawl(site, "--with=resume,cache", "--download=pdf")
    assert site.paths == ["/", "/a.pdf"]


def test_resume_refuses_an_edited_scrape(crawl, serve):
    site, flags = serve(shop(3)), ["--with=shop.py,resume,export", "--max-pages=1"]
    crawl.write("shop.py", SCRAPER)
    crawl(site, *flags)
    crawl.write("shop.py", f"# A comment is no edit.\n{SCRAPER}")
    assert crawl(site, *flags).visits == ["/p/0"]
    crawl.write("shop.py", SCRAPER.replace('"price":', '"cost":'))
    error = crawl(site, *flags, code=2).err
    assert "Use --fresh to start over, or --retry-failed" in error
    assert crawl(site, *flags, "--retry-failed").visits == ["/p/1"]
    assert crawl(site, *flags).visits == ["/p/2"]


def test_resume_repeats_temporary_failures_after_what_is_pending(crawl, serve):
    crawl.edit("if not page.depth: page.post('/busy', {}); page.post('/gateway', {})")
    site = serve({
        "/": links("a", "b", "gone", "members", "later"), "/later": links("last"), "/last": "",
        "/a": turns(reply(status=503), ""), "/b": turns(hang, ""), "/members": reply(status=403),
        "/busy": turns(reply(status=503), ""), "/gateway": reply(status=504),
    })  # fmt: skip
    crawl(site, "--with=resume", "--timeout=2", "--max-pages=8")
    site.log.clear()
    crawl(site, "--with=resume", "--workers=1")
    assert site.paths[0] == "/last" and sorted(site.paths[1:]) == ["/a", "/b", "/busy"]


def test_each_watch_keeps_its_own_baseline(crawl, serve):
    site = serve(shop(2))
    crawl.write("shop.py", SCRAPER)
    crawl(site, "--with=shop.py", "--watch=data")
    site.pages["/p/0"] = product(0, "7")
    assert "nothing to compare with" in crawl(site, "--with=shop.py", "--watch=page").err
    assert "0 new, 1 changed" in crawl(site, "--with=shop.py", "--watch=data").err
    assert "0 new, 0 changed" in crawl(site, "--with=shop.py", "--watch=page").err


def test_a_cache_of_1_1_and_a_changed_page_that_a_redirect_reaches_first(crawl, serve):
    site = serve({"/": links("old", "a"), "/old": redirect("/a"), "/a": "one"})
    with crawl.as_released("1.1"):
        crawl(site, "--with=cache", "--workers=1")
    site.pages["/a"] = "two"
    assert "1 changed" in crawl(site, "--with=cache", "--workers=1").err


def numbered(answer):
    """Answer `/path?name=N` with `answer(path, N)`."""
    return lambda handler: reply(
        answer(handler.path.partition("?")[0], int(handler.path.partition("=")[2] or 0))
    )(handler)


def listing(more):
    return lambda path, n: links(f"/item/{n}", *more(n)) if path == "/list" else ""


@pytest.mark.parametrize(
    ("start", "answer", "pages"),
    [
        ([f"/item?id={n}" for n in range(150)], lambda _, n: links(f"?id={(n + 1) % 150}"), 150),
        (["/list?page=0"], listing(lambda n: [f"?page={min(n + 1, 149)}"]), 300),
        (["/list?page=0"], listing(lambda n: [f"?page={m}" for m in range(150) if not n]), 300),
        (["/calendar?month=0"], lambda _, n: links("/", f"?month={n + 1}", f"?month={n - 1}"), 101),
    ],
    ids=["products", "next page", "all pages", "calendar"],
)
def test_traps_ends_only_what_leads_nowhere(crawl, serve, start, answer, pages):
    site = serve({"/": links(*start)}, numbered(answer))
    crawl(site, "--with=traps,resume", "--reuse", "--max-pages=120")
    assert crawl(site, "--with=traps,resume", "--reuse").summary["Visited"] == str(pages + 1)


def test_traps_ends_a_calendar_whose_months_lead_to_days(crawl, serve):
    month = numbered(lambda path, n: links(f"?month={n + 1}", f"/day?of={n}") * (path == "/"))
    run = crawl(serve(fallback=month), "--max-variants=3")
    assert (run.summary["Visited"], run.summary["Rejected"]) == ("62", "1 (--max-variants 1)")


def test_params_goes_by_the_value_of_a_name_that_may_be_no_sessions(crawl, serve):
    talks = [f"/talk?session_id={name}" for name in (11, 12, "opening-keynote-2026")]
    site = serve({"/": links(*talks, "/talk?session_id=9f86d081884c7d659a2feaa0c55ad015")}, "")
    assert crawl(site, "--with=params").visits == ["/", "/talk", *talks]


def test_a_page_that_memory_is_too_small_for_fails_alone(crawl, serve):
    crawl.write("greedy.py", """
        from addons import Addon
        class Greedy(Addon):
            def scrape(self, page):
                bytes(2**60 if page.url.endswith("huge") else 1)
    """)  # fmt: skip
    run = crawl(serve({"/": links("huge", "a")}, ""), "--with=greedy.py,markdown")
    assert run.visits == ["/", "/a"] and "MemoryError" in run.notes["/huge"]
