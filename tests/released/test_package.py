"""A script and its package act as the one file that they were."""

import importlib.util
import pickle
import runpy
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from support import HTTP, ROOT, TEMPLATES, links, on, redirect, reply


def load(template, name="crawl"):
    """Load a script by its path, as importlib's manual shows."""
    spec = importlib.util.spec_from_file_location(name, ROOT / template / "crawl.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def site(serve, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return serve({"/": links("a", "B.txt", "old"), "/old": redirect("/a"), "/a": "", "/B.txt": ""})


def outcome(script, site, addons):
    """Return each line's path and its data or note, sorted."""
    pages = script.pages(site.url, workers=1, addons=addons)
    return {page.url.removeprefix(site.url): page.data or page.note for page in pages}


def patches(script):
    """Return for each name its stand-in, and a line that this gives or, with None, takes away."""
    resolve = script.resolve

    class Page(script.Page):
        def end(self, outcome, note="", fault=""):
            super().end(outcome, "my page", fault)

    class CrawlState(script.CrawlState):
        def refuse(self, url, depth):
            return "mine" if url.endswith("/a") else super().refuse(url, depth)

    return {
        "IGNORED_EXTENSIONS": ({"txt"}, "/B.txt", None),
        "HTML_TYPES": (["text/plain"], "/", "not HTML: text/html"),
        "MAX_REDIRECTS": (0, "/old", "more than 0 redirects"),
        "scrape": (lambda page: page.data.update(mine=1), "/a", {"mine": 1}),
        "resolve": (lambda *given: resolve(*given).lower(), "/b.txt", "HTTP 404"),
        "read_hrefs": (lambda tags: {"a": ["/z"], "base": []}, "/z", "HTTP 404"),
        "Page": (Page, "/a", "my page"),
        "CrawlState": (CrawlState, "/a", None),
    }


@pytest.mark.parametrize("addons", [[], ["links"]])
def test_a_patch_reaches_its_own_script_alone_and_is_undone(site, addons):
    script, other = load("threadpool"), load("threadpool")
    plain = outcome(script, site, addons)
    for name, (stand_in, path, line) in patches(script).items():
        assert plain.get(path) != line
        with mock.patch.object(script, name, stand_in):
            assert outcome(script, site, addons).get(path) == line, name
            assert outcome(other, site, addons) == plain, name
        assert outcome(script, site, addons) == plain, name


def test_each_template_has_its_own_package():
    scripts = [load(template) for template in TEMPLATES]
    for number, script in enumerate(scripts):
        script.HTML_TYPES, script.scrape = [f"text/{number}"], number
    for number, script in enumerate(scripts):
        page = script.Page("http://a.test/", headers={"content-type": f"text/{number}"})
        assert page.is_html and page.reader.scrape == number
        assert hasattr(script, "Traffic") == script.HAS_BROWSER != hasattr(script, "Session")
        assert not hasattr(script, "page") and not hasattr(script, "options")


def test_runpy(site):
    names = runpy.run_path(str(ROOT / "threadpool/crawl.py"))
    assert names["find_links"]("<a href=b><a href=c.pdf>", "http://a.test/") == ["http://a.test/b"]
    assert len(list(names["pages"](site.url, addons=["retry"]))) == 4


def test_a_page_can_be_pickled(monkeypatch):
    monkeypatch.setitem(sys.modules, "crawl", script := load("threadpool"))
    page = script.Page("http://a.test/")
    assert pickle.loads(pickle.dumps([page, script])) == [page, script]


def test_the_states_lines(site):
    script = load("threadpool")
    state, fetcher = script.build(*script.parse_options([site.url]))
    assert state.lines is None
    state.lines = []
    script.run(state, fetcher)
    assert len(state.lines) == 4


@on(*TEMPLATES)
def test_a_program_that_assigns_and_calls_main(crawl, serve):
    crawl.program("""
        from crawlparts.urls import is_crawlable  # ahead of the script, as a helper of it might
        import crawl
        from unittest import mock

        crawl.IGNORED_EXTENSIONS = {"txt"}
        assert not is_crawlable("http://a.test/a.txt")
        crawl.scrape = lambda page: 1 / 0
        crawl.print_page = lambda page: print("mine", page.url, page.note)
        with mock.patch("crawl.describe", return_value="oh dear"):
            crawl.main()
    """)
    run = crawl(serve({"/": links("a.txt")}), "--with=retry")
    assert run.out.startswith("mine / scrape failed at line 8: oh dear\n\nVisited: 1")


@pytest.mark.parametrize("how", ["-I {}", "-m cProfile -o stats {}", "link.py"])
def test_other_ways_to_run_the_script(crawl, serve, how):
    (crawl.folder / "link.py").symlink_to(crawl.script)
    command = [sys.executable, *how.format(crawl.script).split(), serve({"/": ""}).url]
    printed = subprocess.check_output([*command, "--with=retry"], cwd=crawl.folder, text=True)
    assert "Visited: 1\nErrors: 0" in printed


OWN_NAMES = """
from html import escape
SPACE = None
def decode(price): return escape(price)
def resolve(href, base="", encoding="utf-8"): return join_url(href.lower(), base, encoding)
"""


@on(*HTTP)
def test_a_function_in_the_script_replaces_ours_only_if_it_has_its_parameters(crawl, serve):
    crawl.edit('page.data["own"] = decode("<")')
    crawl.replace("\n\ndef scrape(page", f"{OWN_NAMES}\n\ndef scrape(page")
    site = serve({"/": links("A"), "/robots.txt": redirect("/r"), "/r": reply("")}, "")
    run = crawl(site, "--with=robots,check,fast")
    assert run.data == {"/": {"own": "&lt;"}, "/a": {"own": "&lt;"}}


def test_an_edit_in_the_package_reaches_a_cluster(crawl, serve):
    crawl.copy(addons=True)
    crawl.replace("{path}{query}", "{path.lower()}{query}")
    assert crawl(serve({"/": links("A")}, ""), "--with=cluster").visits == ["/", "/a"]


def test_a_script_that_was_copied_alone_says_what_is_missing(tmp_path):
    script = shutil.copy(ROOT / "threadpool/crawl.py", tmp_path)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.returncode == 1 and "# copy the whole folder" in done.stderr
