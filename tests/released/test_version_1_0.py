"""Scripts, add-ons and programs that were written for version 1.0 still work."""

import json
from pathlib import Path

import pytest

from support import HTTP, POLICY, TEMPLATES, links, on, redirect, reply, turns

ADDONS = json.loads(Path(__file__).with_name("version-1.0.json").read_text())["addons"]

EVERY_HOOK = """
import json
import crawl
from addons import Addon, Page, Postpone, UsageError

class All(Addon):
    def options(self, parser): parser.add_argument("--word")
    def setup(self): self.seen, self.store = {"setup"}, self.run.open_store()
    def restore(self): self.seen.add("restore")
    def start(self): return ["/seed"]
    def rewrite(self, url): return url.replace("?ref=1", "")
    def owns(self, url): return False
    def reject(self, url, depth): return "no" if url.endswith("/no") else None
    def queued(self, url): self.seen.add("queued")
    def prepare(self, url): return lambda: self.seen.add("prepare")
    def enough(self): self.seen.add("enough")
    def delay(self, page): return 0.01
    def answered(self, page): self.seen.add("answered")
    def retry(self, page): return 0 if page.status == 500 else None
    def equip(self, fetcher): self.seen.add(type(fetcher).__name__)
    def scrape(self, page): page.data["word"] = self.args.word
    def links(self): "A helper, whose name is no hook's."

    def hold(self, page):
        if page.url.endswith("/later"):
            raise Postpone("not now")
        return 0

    def configure(self, session):
        session.headers["X-One"] = "1"
        plain = session.request
        def request(url):
            made = plain(url)
            made.headers["X-Two"] = "2"
            return made
        session.request = request

    def record(self, page):
        if page.depth == 0:
            self.run.add(crawl.resolve("/added", page.url), 1, page.url)

    def finish(self):
        run, rows = self.run, len(list(self.store.pages()))
        sizes = [len(part) for part in (run.queue, run.visited, run.external, run.rejected)]
        crawl.warn(json.dumps([sorted(self.seen), sizes, run.requests, rows]))
        run.stop("done")
        run.exit_code = 7
"""


@on(*POLICY, "asyncio+fast")
def test_an_addon_with_every_hook(crawl, serve):
    crawl.write("all.py", EVERY_HOOK)
    site = serve({"/": links("a?ref=1", "no", "later", "//away.test/")}, "")
    site.pages["/a"] = turns(reply("x", status=500), "")
    run = crawl(site, "--with=all.py", "--word=hi", code=7)
    assert run.data == {path: {"word": "hi"} for path in ("/", "/seed", "/a", "/added")}
    seen, *counts = json.loads(run.err)
    assert seen[1:] == ["answered", "enough", "prepare", "queued", "restore", "setup"]
    assert counts == [[1, 4, 1, 1], 5, 4]
    if not crawl.chrome:
        assert site.header("/a", "X-One") + site.header("/a", "X-Two") == "12"


@on(*TEMPLATES)
def test_an_addon_that_replaces_the_fetcher_with_a_subclass(crawl, serve):
    words = ("async ", "await ") if crawl.template == "asyncio" else ("", "")
    source = """
        import crawl
        from addons import Addon

        class Own(crawl.Fetcher):
            {}def fetch(self, page):
                if not page.url.endswith("/made"):
                    {}super().fetch(page)
                elif page.accept(200, {{"content-type": "text/html"}}):
                    page.html = "<title>Made</title><a href=/b>"
                    crawl.run_scrape(page)
                    page.links = crawl.find_links(page.html, page.url)
                page.data["length"] = len(page.html) > 0

        class Swap(Addon):
            def setup(self): self.run.replace("fetcher", Own)
    """
    crawl.write("swap.py", source.format(*words))
    site = serve({"/": links("made"), "/b": turns(reply("x", status=503), "b")})
    run = crawl(site, "--with=swap.py,metadata,retry")
    assert run.visits == ["/", "/b", "/made"] and site.paths == ["/", "/b", "/b"]
    assert run.data["/made"]["title"] == "Made" and run.data["/b"]["length"]


def test_a_fetcher_that_overrides_get_and_an_addon_that_patches_the_script(crawl, serve):
    crawl.write("own.py", """
        import crawl
        from addons import Addon

        class Own(crawl.Fetcher):
            def get(self, client, page):
                response = client.send(self.session.request(page.url))
                if page.accept(response.status_code, response.extensions["headers"]):
                    body = crawl.Body(page, self.session.timeout)
                    body.add(response.content.upper())
                    body.read()

        class Patch(Addon):
            def setup(self): self.run.replace("fetcher", Own)
            def equip(self, fetcher):
                plain = crawl.find_links
                crawl.find_links = lambda html, url, encoding: plain(html + "<a href=/z>", url)
                crawl.scrape = lambda page: page.data.update(html=page.html)
                crawl.HTML_TYPES.append("text/plain")
    """)  # fmt: skip
    run = crawl(serve({"/": links("a")}, reply("plain", type="text/plain")), "--with=own.py")
    assert run.visits == ["/", "/A", "/z"] and run.data["/A"] == {"html": "PLAIN"}


@on(*HTTP)
def test_a_program_that_drives_the_parts_itself(crawl, serve):
    crawl.program("""
        import argparse, sys
        import crawl

        def scrape(page):
            page.html = page.html.partition("<hr>")[0]  # so only the links above it are followed

        crawl.scrape = scrape
        options = argparse.Namespace(
            start_url=sys.argv[1] + "/", workers=2, reuse=False, timeout=9, user_agent="Mine",
            max_pages=None, max_depth=None,
        )
        state = crawl.CrawlState(options)
        crawl.run(state, crawl.Fetcher(options))
        sys.exit(state.finish(""))
    """)
    assert crawl(serve({"/": links("a") + "<hr>" + links("b")}, "")).visits == ["/", "/a"]


@on(*TEMPLATES)
def test_a_script_of_that_version_with_the_nineteen_addons(crawl, serve):
    crawl.copy_release("1.0")
    crawl.replace("\n\n# ==== Engine", '    page.data["own"] = 1\n\n\n# ==== Engine')
    site = serve({
        "/robots.txt": "User-agent: *\nDisallow: /no",
        "/": "<title>Home</title>" + links("no", "old?utm_x=1", "flaky", "x/y.pdf"),
        "/old": redirect("/new"),
        "/flaky": turns(reply("<p>", Content_Length="99", Connection="close"), ""),
        "/x/y.pdf": reply("y", type="application/pdf"),
    }, "")  # fmt: skip
    site.pages["/sitemap.xml"] = f"{site.url}/listed"
    crawl.write("jar", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t1")
    names = [name for name in ADDONS if name != "cluster" or "thread" in crawl.template]
    flags = ["--delay=0.01", "--only-ext=pdf", "--max-requests=99", "--cookies=jar"]
    run = crawl(site, f"--with={','.join(names)}", *flags, *crawl.workers(1))
    assert run.visits == ["/", "/flaky", "/listed", "/new", "/x/"]
    assert run.outcomes["/x/y.pdf"] == "skip" and run.summary["Rejected"] == "1 (robots.txt 1)"
    assert (run.data["/"]["title"], run.data["/"]["own"]) == ("Home", 1)
    assert site.header("/listed", "Cookie") == "session=1"
    assert len((crawl.folder / "output/crawled.txt").read_text().split()) == 7
    assert (crawl.folder / "report.html").exists()
    crawl.assert_nothing_left()


@pytest.mark.parametrize("addon", ["urls", "new.py"])
def test_a_newer_addon_refuses_such_a_script(crawl, serve, addon):
    crawl.copy_release("1.0")
    crawl.write("new.py", "import addons\nclass New(addons.Addon):\n def respond(self, page): ...")
    run = crawl(serve(), f"--with={addon}", code=2)
    assert "needs a script of version 1.1: copy your changes" in run.err
