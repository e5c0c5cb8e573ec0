"""pages() and main() inside another program."""

import json
import os
import sys
import textwrap

from jupyter_client.manager import start_new_kernel

from support import HTTP, POLICY, TEMPLATES, hang, links, on, redirect, reply
from support.run import LOOPBACK_ONLY


def program(crawl, source):
    """Write a program for this template. `async` and `await` are dropped for those that block."""
    extra = {"chrome_arg": [LOOPBACK_ONLY.partition("=")[2]]} if crawl.chrome else {}
    source = f"""
import asyncio, functools, json, signal, sys, threading, time, psutil, crawl
URL, pages = sys.argv[1], functools.partial(crawl.pages, **{extra})
async def main():
{textwrap.indent(textwrap.dedent(source), "    ")}
"""
    if crawl.template == "asyncio":
        source += "print(json.dumps(asyncio.run(main())))"
    else:
        source = source.replace("async ", "").replace("await asyncio.", "time.")
        source += "print(json.dumps(main()))"
    crawl.program(source)


def result(crawl, site):
    """Return what the program returned, which must be all that was printed."""
    return json.loads(crawl(site).out)


@on(*TEMPLATES)
def test_a_page_for_each_line(crawl, serve):
    site = serve({
        "/": "<h1>Home</h1>" + links("old", "gone", "feed", "//away.test/"),
        "/old": redirect("/new"),
        "/new": "<h1>New</h1>",
        "/feed": reply(type="text/plain"),
    })  # fmt: skip
    program(crawl, """
        def scrape(page):
            page.data["depth"] = page.depth
        handler, found = signal.getsignal(signal.SIGTERM), {}
        async for page in pages(URL, scrape=scrape, user_agent="mine"):
            assert signal.getsignal(signal.SIGTERM) is handler
            found[page.url] = page.outcome, page.data, page.soup.h1 and page.soup.h1.string
        return found
    """)  # fmt: skip
    assert result(crawl, site) == {
        "/": ["visit", {"depth": 0}, "Home"],
        "/old": ["skip", {}, None],
        "/new": ["visit", {"depth": 1}, "New"],
        "/gone": ["error", {}, None],
        "/feed": ["skip", {}, None],
    }
    assert site.header("/", "User-Agent") == "mine"
    crawl.assert_nothing_left()


@on(*HTTP)
def test_bad_arguments_raise(crawl, serve):
    site = serve()
    program(crawl, """
        messages = []
        for url, flags in [
            ("example.test", {}), (URL, {"workers": 0}), (URL, {"max_page": 1}),
            (URL, {"addons": ["nope"]}), (URL, {"addons": ["urls"]}), (URL, {"help": True}),
            (URL, {"scrape": "title"}), (URL, {"logged_in": "p"}),
        ]:
            try:
                async for page in pages(url, **flags):
                    pass
            except ValueError as error:
                messages.append(str(error))
        return messages
    """)  # fmt: skip
    causes = "START_URL --workers --max-page nope --urls --help scrape --logged-in".split()
    for message, cause in zip(result(crawl, site), causes, strict=True):
        assert cause in message
    assert site.paths == []


@on(*TEMPLATES)
def test_leaving_early_closes_everything_and_lets_the_addons_finish(crawl, serve):
    site = serve({"/": links("quick", "a", "b"), "/quick": ""}, hang)
    program(crawl, """
        async for page in pages(URL, addons=["export"], timeout=50):
            if page.depth:
                break
        me = psutil.Process()
        for _ in range(200):
            await asyncio.sleep(0.05)
            if not (left := me.net_connections("tcp") + me.children()):
                break
        return [str(left), json.load(open("output/summary.json"))]
    """)  # fmt: skip
    left, summary = result(crawl, site)
    assert (left, summary["visited"], summary["pending"]) == ("[]", 2, 2)
    crawl.assert_nothing_left()


@on(*HTTP)
def test_a_slow_consumer_slows_the_crawl_and_costs_no_timeout(crawl, serve):
    site = serve({"/": links(*range(50))}, "")
    program(crawl, """
        outcomes = []
        async for page in pages(URL, workers=3, timeout=2):
            outcomes.append(page.outcome)
            if len(outcomes) in (2, 3):
                time.sleep(2.2)
            if len(outcomes) == 6:
                return outcomes
    """)  # fmt: skip
    assert result(crawl, site) == ["visit"] * 6
    assert len(site.paths) <= 6 + 3


@on(*POLICY)
def test_in_a_thread_and_twice_with_other_addons(crawl, serve):
    site = serve({"/": links("no"), "/robots.txt": "User-agent: *\nDisallow: /no"}, "")
    in_thread = "asyncio.run(both())" if crawl.template == "asyncio" else "both()"
    program(crawl, f"""
        found = []
        async def both():
            for flags in ({{"addons": ["polite", "metadata"], "delay": 0}}, {{"addons": "params"}}):
                found.append([[page.url, bool(page.data)] async for page in pages(URL, **flags)])
        thread = threading.Thread(target=lambda: {in_thread})
        thread.start()
        thread.join()
        return found
    """)  # fmt: skip
    assert result(crawl, site) == [[["/", True]], [["/", False], ["/no", False]]]


@on(*HTTP)
def test_main_works_in_a_thread_and_gives_the_signals_back(crawl, serve):
    crawl.program("""
        import signal, threading, crawl

        def handlers():
            return [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, 1)]

        def run():
            try:
                crawl.main()
            except SystemExit as stop:
                print("exit", stop.code, handlers() == before)

        before = handlers()
        run()
        thread = threading.Thread(target=run)
        thread.start()
        thread.join()
    """)
    site = serve({"/": ""})
    run = crawl(site, "--with=export", "--quiet")
    assert run.out.count("exit 0 True") == run.out.count("Visited: 1") == 2


@on(*HTTP)
def test_in_a_jupyter_kernel(crawl, serve, monkeypatch):
    site = serve({"/": links("a")}, "")
    crawl.copy(addons=True)
    for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setitem(os.environ, name, str(crawl.folder / "jupyter"))
        crawl.env[name] = os.environ[name]
    manager, kernel = start_new_kernel(cwd=str(crawl.script.parent), env=crawl.env)

    def cell(code):
        printed = []
        note = lambda message: printed.append(message["content"].get("text", ""))  # noqa: E731
        answer = kernel.execute_interactive(code, timeout=90, output_hook=note)["content"]
        return answer["status"], answer.get("ename"), "".join(printed)

    loop = "async for" if crawl.template == "asyncio" else "for"
    try:
        assert cell("import crawl, sys; print(sys.prefix)") == ("ok", None, f"{sys.prefix}\n")
        code = f"{loop} page in crawl.pages({site.url!r}, addons=['retry']): print(page.url)"
        assert cell(code) == ("ok", None, f"{site.url}/\n{site.url}/a\n")
        code = f"sys.argv[1:] = [{site.url!r}]\ntry: crawl.main()\nexcept SystemExit: pass"
        status, _, printed = cell(code)
        assert status == "ok" and "Visited: 2" in printed
    finally:
        kernel.stop_channels()
        manager.shutdown_kernel(now=True)


@on(*HTTP)
def test_finished_runs_are_freed(crawl, serve):
    program(crawl, """
        import gc, weakref
        readers = []
        for _ in range(5):
            async for page in pages(URL, addons=["fast", "export"]):
                readers.append(weakref.ref(page.reader))
                frozen = gc.get_freeze_count()
        gc.collect()
        return frozen, sum(bool(reader()) for reader in readers[:-1])
    """)  # fmt: skip
    assert result(crawl, serve({"/": ""})) == [0, 0]
