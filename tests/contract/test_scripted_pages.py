"""A page whose scripts fetch its data, or that scrape() clicks on, is read as it ends up."""

import pytest

from support import HTTP, hang, links, on, reply, slow, turns

# With a rule, another way leads to Chrome.
either_way = pytest.mark.parametrize("rule", [[], ["--exclude=zzz"]], ids=["plain", "rule"])
SHOW = "r => r.text()).then(text => setTimeout(() => out.innerHTML = text, 50)"


def fetching(url, more=""):
    return f"<p id=out>Loading</p><script>fetch('{url}').then({SHOW}); {more}</script>"


def texts(run):
    return {url: data["text"] for url, data in run.data.items()}


@either_way
@on("selenium")
def test_a_slow_api_is_waited_for_and_background_traffic_is_not(crawl, serve, rule):
    crawl.edit('if page.depth: page.data["text"] = page.soup.p.text')
    pages = {
        "/slow": fetching("/api/slow"),
        "/chain": fetching("/api/quick", "fetch('/api/quick').then(() => fetch('/api/slow'))"),
        "/unread": fetching("/api/quick", "fetch('/api/no-store')"),
        "/worker": fetching("/api/quick", "new Worker('/worker.js')"),
        "/frame": fetching("/api/quick") + "<iframe srcdoc='<script>fetch(`/hang`)</script>'>",
        "/polling": fetching("/api/quick", "setInterval(fetch, 100, '/api/poll')"),
        "/stopped": "<p>2.40</p><script>fetch('/hang'); stop()</script>",
        "/leaving": "<script>fetch('/hang'); setTimeout(() => location = '/new', 99)</script>",
    }
    site = serve({
        "/": links(*pages), **pages, "/new": fetching("/api/quick"), "/hang": hang,
        "/api/slow": slow(2.5, "2.40"), "/api/quick": "2.40", "/api/poll": slow(0.2),
        "/api/no-store": reply("{}", type="application/json", Cache_Control="no-store"),
        "/worker.js": reply("", type="text/javascript"),
    })  # fmt: skip
    run = crawl(site, "--timeout=20", *rule)
    assert texts(run) == dict.fromkeys({*pages, "/new"} - {"/leaving"}, "2.40")
    assert [line for line in run.lines if line[2]] == [("skip", "/leaving", "redirects to /new")]


@either_way
@on("selenium")
def test_a_request_that_hangs_is_named_and_costs_one_wait(crawl, serve, rule):
    crawl.edit('if page.depth: page.data["text"] = page.soup.p.text')
    pages = {
        "/1": fetching("/price/1?token=x"),
        "/2": fetching("/price/1?token=x"),  # it would come in time, but is not waited for
        "/3": fetching("/price/3"),
    }
    site = serve({"/": links(*pages), **pages, "/price/3": slow(1, "3")})
    site.pages["/price/1?token=x"] = turns(hang, slow(2.9, "1"))
    run = crawl(site, "--timeout=3", *rule)
    assert texts(run) == {"/1": "Loading", "/2": "Loading", "/3": "3"}
    note = "unfinished: still waiting for /price/1"
    assert run.lines[1:] == [("visit", "/1", note), ("visit", "/2", note), ("visit", "/3", "")]


@either_way
@on("selenium")
def test_all_see_what_a_click_has_brought(crawl, serve, rule):
    crawl.edit(
        'count = lambda: [len(page.soup.select("h2")), len(page.tree.select("h2"))]',
        'for button in page.driver.find_elements("tag name", "button") * 2:',
        '    page.data.setdefault("counts", []).append(count())',
        "    button.click()",
        'page.data["title"] = "Mine"',
    )
    more = "fetch('/more').then(r => r.text()).then(text => list.innerHTML += text)"
    site = serve({
        "/": f'<main id=list><h2>One</h2></main><button onclick="{more}">+</button>',
        "/more": turns(slow(0.5, "<h2>Two</h2>"), slow(0.5, "<h2>Three</h2>" + links("last"))),
        "/last": "",
    })  # fmt: skip
    run = crawl(site, "--with=markdown,metadata", *rule)
    assert run.data["/"]["counts"] == [[1, 1], [2, 2]]
    assert (run.data["/"]["headings"], run.data["/"]["title"]) == (["One", "Two", "Three"], "Mine")
    assert "Three" in next(crawl.folder.rglob("index.md")).read_text()
    assert run.visits == ["/", "/last"]


@on("selenium")
def test_another_page_that_scrape_goes_to_is_not_taken_for_this_one(crawl, serve):
    crawl.edit('page.driver.get(page.url + "other"); page.data["there"] = page.soup.title.text')
    site = serve({"/": "<title>Here</title>", "/other": "<title>There</title>"})
    data = crawl(site, "--with=metadata").data["/"]
    assert (data["title"], data["there"]) == ("Here", "There")


@on(*HTTP, "selenium")
def test_all_see_the_html_that_scrape_assigns(crawl, serve):
    crawl.edit(
        'page.data["before"] = page.soup.h1.text + page.tree.select_one("h1").text',
        'page.html = page.html.replace("old", "new")',
        'page.data["after"] = page.soup.h1.text + page.tree.select_one("h1").text',
        'del page.data["images"]',
    )
    run = crawl(serve(fallback="<h1>old</h1>" + links("/old")), "--with=markdown,metadata")
    data = run.data["/"]
    assert (data["before"], data["after"], data["headings"]) == ("oldold", "newnew", ["new"])
    assert "images" not in data and run.visits == ["/", "/new"]
    assert "# new" in next(crawl.folder.rglob("index.md")).read_text()


@on("selenium")
def test_a_page_that_opens_an_app_leaves_no_prompt_to_swallow_later_clicks(crawl, serve):
    crawl.edit('for button in page.driver.find_elements("tag name", "button"): button.click()')
    site = serve({
        "/": links("app", "list"), "/app": "<script>location = 'myapp://open'</script>",
        "/list": "<button onclick='this.outerHTML = `<a href=more></a>`'>+</button>", "/more": "",
    })  # fmt: skip
    assert crawl(site).visits == ["/", "/app", "/list", "/more"]
