"""What only a browser meets."""

import json
import shutil

import pytest

from support import CHROME, REMOTE, hang, links, on, redirect, reply, slow

pytestmark = pytest.mark.cold


def script(code):
    add = "const add = href => document.body.innerHTML += `<a href='${href}'>x</a>`;"
    return f"<body><script>{add} {code}</script>"


@on("selenium", *REMOTE)
def test_late_links_are_found(crawl, serve):
    other = serve({"/lib": reply("add('/third-party')", type="text/javascript")})
    pages = {
        "/timer": script("setTimeout(add, 300, '/after-timer')"),
        "/fetch": script("setTimeout(() => fetch('/api').then(r => r.text()).then(add), 200)"),
        "/onload": script("onload = () => add('/after-load')"),
        "/library": script("") + f"<script async src='{other.url}/lib'></script>",
        "/hung-image": "<img src=/hang>" + links("/beside-image"),
        "/router": script("history.replaceState(0, '', '/app/'); add('route')"),
        "/own-names": script("var stop = 1, setTimeout = 2"),
        "/named": "<form name=URL></form><img name=documentElement><img name=querySelector>"
        "<form name=characterSet></form><form name=readyState></form>" + links("/beside-form"),
        "/clock": script("(function tick() { setTimeout(tick, 50) })()"),
    }
    site = serve(
        {"/": links(*pages), **pages, "/api": slow(0.5, "/after-fetch"), "/hang": hang}, ""
    )
    late = ["/after-timer", "/after-fetch", "/after-load", "/third-party", "/beside-image"]
    late.append("/beside-form")
    assert crawl(site).visits == sorted(["/", "/app/route", *pages, *late])


@on("selenium")
def test_open_shadow_roots_are_part_of_the_page(crawl, serve):
    crawl.edit(
        'page.data["card"] = [a.text for a in page.soup.select("[lang] x-card a") if a.text]',
        'page.data["body"] = page.reader.find_links(page.body.decode(), page.url) == page.links',
    )
    start = f"""<html lang=en><x-card id=card>{links("/light")}</x-card><p id=shut></p>
        <form><input name=shadowRoot></form>
        <div><template shadowrootmode=open>{links("/declared")}</template></div>
        <script>
        const fill = (host, mode, html) => Object.assign(host.attachShadow({{mode}}), html);
        const card = fill(window.card, "open", {{innerHTML: `<a href=/outer>$&</a><p></p>
            <template><a href=/inert></a></template><slot></slot>`}});
        setTimeout(fill, 99, card.children[1], "open", {{innerHTML: "<a href=inner>deep</a>"}});
        fill(shut, "closed", {{innerHTML: "<a href=/closed></a>"}});
        </script>{links("/last")}"""
    run = crawl(serve({"/": start}, ""))
    assert run.visits == ["/", "/declared", "/inner", "/last", "/light", "/outer"]
    assert run.data["/"] == {"card": ["$&", "deep", "link"], "body": True}


@on("selenium", *REMOTE)
def test_links_that_scrape_reveals_are_followed(crawl, serve):
    crawl.edit('for button in page.driver.find_elements("tag name", "button"): button.click()')
    button = '<button onclick="{}">More</button>'.format
    site = serve({"/": script("") + button("add('/more')"), "/more": button("location = '/next'")})
    site.pages |= {"/next": links("last"), "/last": ""}
    run = crawl(site, *crawl.workers(1))
    assert run.lines == [("visit", "/", ""), ("visit", "/more", ""), ("visit", "/last", "")]


@on("selenium-threaded", *REMOTE)
def test_chrome_never_navigates_to_another_host(crawl, serve):
    other = serve(fallback="")
    leaving = {
        "/meta": f"<meta http-equiv=Refresh content='1; url={other.url}/meta'>",
        "/script": script(f"location = '{other.url}/script'"),
        "/later": script(f"setTimeout(() => location = '{other.url}/later', 300)"),
    }
    staying = {
        "/frame": f"<iframe src='{other.url}/frame'></iframe>",
        "/pop-up": script(f"open('{other.url}/pop-up'); open('/pop-up-here')"),
        "/alert": script("alert(1); confirm(2); setTimeout(() => { prompt(3); add('/ok') }, 99)"),
        "/thanks": script("add('/ok2'); onload = () => location = '/zip'"),
        "/much-later": script("setTimeout(() => location = '/too-late', 1200)"),
        "/slow": slow(1.5),
    }
    site = serve({"/": links(*leaving, *staying, "/moved"), **leaving, **staying}, "")
    site.pages["/moved"] = script("location.replace('/here')")
    site.pages["/zip"] = reply("x", type="application/zip")
    run = crawl(site)
    assert run.external == sorted(other.url + path for path in leaving)
    assert all(run.notes[path] == f"redirects to {other.url}{path}" for path in leaving)
    assert run.notes["/moved"] == "redirects to /here"
    assert run.visits == sorted(["/", "/here", "/ok", "/ok2", *staying])
    assert other.paths == []
    assert "/pop-up-here" not in site.paths


@on("selenium-threaded")
def test_an_endless_script_or_a_dead_browser_costs_one_url(crawl, serve):
    def kill(name):
        def answer(handler):
            for process in crawl.processes():
                if process.name() == name and not any("--type=" in a for a in process.cmdline()):
                    process.kill()
            hang(handler)

        return answer

    bad = {
        "/endless": script("while (true);"),
        "/endless-later": script("setTimeout(() => { while (true); }, 100)"),
        "/chrome": kill("chromium"),
        "/chromedriver": kill("chromedriver"),
    }
    order = [path for name in bad for path in (name, f"{name}/next")]
    run = crawl(serve({"/": links(*order), **bad}, ""), "--timeout=4", *crawl.workers(1))
    assert run.outcomes == {path: "error" if path in bad else "visit" for path in ["/", *order]}
    crawl.assert_nothing_left()


@on("selenium")
def test_chromes_arguments_and_a_long_temp_folder(crawl, serve):
    crawl.edit(
        "import psutil",
        'page.data["arguments"] = [p.cmdline() for p in psutil.Process().children(True)][1]',
    )
    long = crawl.temp / ("x" * 80)
    long.mkdir()
    run = crawl(serve({"/": ""}), "--chrome-arg=--lang=de", env={"TMPDIR": str(long)})
    wanted = "--headless=new --disable-dev-shm-usage --disable-gpu --disable-background-networking"
    assert {*wanted.split(), "--lang=de"} <= set(json.dumps(run.data).replace('"', " ").split())


@pytest.mark.parametrize("flag", ["--driver", "--browser"])
@on(*CHROME)
def test_a_chrome_that_cannot_start_exits_1(crawl, serve, flag):
    site = serve()
    run = crawl(site, f"{flag}=/no/such/program", code=1)
    assert run.err.startswith("Failed to start Chrome: ")
    assert "/no/such/program" in run.err and "--chrome-arg=--no-sandbox" in run.err
    assert (run.lines, site.paths) == ([], [])
    crawl.assert_nothing_left()


@on("selenium")
def test_a_chrome_that_dies_at_once_as_its_sandbox_makes_it(crawl, serve):
    crawl.copy()
    crawl.replace("FIRST_TRY_SECONDS = 10", "FIRST_TRY_SECONDS = 1")
    crawl.replace("START_SECONDS = 60", "START_SECONDS = 600")  # which must not be waited out
    run = crawl(serve(), "--browser=/bin/false", code=1)
    assert "exited" in run.err and "--chrome-arg=--no-sandbox" in run.err


@on("selenium")
def test_a_chrome_that_is_slow_to_start_gets_more_time(crawl, serve):
    crawl.copy()
    crawl.replace("FIRST_TRY_SECONDS = 10", "FIRST_TRY_SECONDS = 1")
    chrome = next(filter(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    crawl.write("slow", f'#!/bin/sh\necho >> starts; sleep 1.5; exec {chrome} "$@"')
    (crawl.folder / "slow").chmod(0o755)
    assert crawl(serve({"/": ""}), f"--browser={crawl.folder}/slow").visits == ["/"]
    assert (crawl.folder / "starts").read_text() == "\n\n"


@on("selenium-threaded")
def test_a_later_start_that_fails_is_tried_again(crawl, serve):
    driver = crawl.folder / "driver"
    second_fails = "echo >> starts; [ $(wc -l < starts) != 2 ] || exit 1"
    driver.write_text(f'#!/bin/sh\n{second_fails}\nexec chromedriver "$@"')
    driver.chmod(0o755)
    crawl.flags.remove("--reuse")
    assert crawl(serve({"/": links("a")}, ""), f"--driver={driver}").visits == ["/", "/a"]


@on("selenium")
def test_an_http_site_where_https_comes_first_and_a_driver_in_the_environment(crawl, serve):
    site = serve({"/": links("a")}, "")
    # Chrome upgrades only public names on the default port.
    crawl.flags = [
        f"--chrome-arg=--host-resolver-rules=MAP example.com {site.host}, MAP * ~NOTFOUND",
        "--chrome-arg=--enable-features=HttpsFirstBalancedModeAutoEnable",
        f"--driver={shutil.which('chromedriver')}",
    ]
    run = crawl("http://example.com", env={"SE_CHROMEDRIVER": "/bin/false"})
    assert run.lines == [("visit", "/", ""), ("visit", "/a", "")]


@on("selenium")
def test_a_service_worker_does_not_answer_in_the_servers_place(crawl, serve):
    worker = """addEventListener("activate", () => clients.claim());
        addEventListener("fetch", event => event.request.mode == "navigate" && event.respondWith(
            new Response("<p>The shell", {headers: {"Content-Type": "text/html"}})))"""
    crawl.edit(
        'script = "navigator.serviceWorker.ready.then(() => arguments[0]())"',
        "if not page.depth: page.driver.execute_async_script(script)",
    )
    site = serve({
        "/": "<script>navigator.serviceWorker.register('/sw.js')</script>" + links("gone", "old"),
        "/sw.js": reply(worker, type="text/javascript"),
        "/old": redirect("/new"),
        "/new": links("deep"),
        "/deep": "",
    })  # fmt: skip
    run = crawl(site, "--timeout=30", *crawl.workers(1))
    assert run.visits == ["/", "/deep", "/new"] and run.outcomes["/gone"] == "error"
