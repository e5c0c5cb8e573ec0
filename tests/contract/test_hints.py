"""What a run says when it ends on its start page, or drops the start URL's route."""

import pytest

from support import links, on, reply

NO_LINKS = "The start page has no links to follow."
SCRIPT = "<script src=app.js></script>"
FRAMES = "It has frames: use --with embedded."
REFRESH = "It has a refresh: use --with embedded."
ROUTES = "It has #/ routes: use a Chrome template and --with routes."
FILES = "Its links into the site lead to files."
JAVASCRIPT = "If JavaScript builds them, use a Chrome template."
CASES = {
    "frameset": (f"{SCRIPT}<FRAMESET><FRAME\nSRC=menu></FRAMESET>", FRAMES),
    "iframe": ("<iframe src=//video.test/></iframe><iframe src='/menu'></iframe>", FRAMES),
    "area": ("<map><area href=north></map>", "It has an image map: use --with embedded."),
    "next": ("<link href=2 rel='next prefetch'>", "It has a <link rel=next>: use --with embedded."),
    "meta": ("""<meta content="9; URL='en/start.html'" http-equiv=Refresh>""", REFRESH),
    "header": (reply(Refresh="9;url=/en/"), REFRESH),
    "route": (SCRIPT + links("#top", "#!/tour"), ROUTES),
    "script": (
        "<meta http-equiv=refresh content=300><meta name=viewport content='a=1, b=2'>"
        "<noscript><iframe src=//ads.test/></iframe></noscript><!-- <frame src=old> -->"
        "<iframe></iframe><script>write('<a href=/x>')</script>" + links("#top", "/", "#/"),
        JAVASCRIPT,
    ),
    "external": (links("http://other.test/#/tour"), "It links only to other hosts."),
    "files": (SCRIPT + links("/", "a.pdf"), FILES),
    "framed file": ("<iframe src=b.pdf></iframe>", FILES),
    "base": ("<base href=/v2/><a name=top></a><iframe></iframe>" + links("#top"), ""),
    "nothing": (links("mailto:a@b.test"), ""),
}


@pytest.mark.parametrize("case", CASES)
def test_the_hint_names_the_cause_and_its_cure(crawl, serve, case):
    page, hint = CASES[case]
    assert crawl(serve({"/": page})).err == f"{NO_LINKS} {hint}".strip() + "\n"


def test_the_hint_when_scrape_has_removed_the_links(crawl, serve):
    crawl.edit("page.links.clear()")
    assert crawl(serve({"/": SCRIPT + links("a")})).err == f"{NO_LINKS} scrape() removed them.\n"


@pytest.mark.parametrize("case", ["frameset", "script"])
@on("selenium")
def test_chrome_does_not_blame_javascript(crawl, serve, case):
    hint = FRAMES if case == "frameset" else ""
    assert crawl(serve({"/": CASES[case][0]}, "")).err == f"{NO_LINKS} {hint}".strip() + "\n"


@on("threadpool", "selenium")
def test_a_route_in_the_start_url_is_said_to_be_dropped(crawl, serve):
    run = crawl(serve({"/": links("a")}, "").url + "/#!/tour")
    assert run.visits == ["/", "/a"]
    assert "route was dropped" in run.err and "--with routes" in run.err


@pytest.mark.parametrize("fragment", ["#section", "#/"])
def test_another_fragment_is_dropped_in_silence(crawl, serve, fragment):
    assert crawl(serve({"/": links("a")}, "").url + fragment).err == ""


def test_the_hint_blames_scrape_only_for_what_it_did(crawl, serve):
    site = serve({"/": links("a.txt"), "/again": links("?utm_source=x")}, reply(type="text/plain"))
    assert f"{NO_LINKS} {FILES}\n" in crawl(site, "--with=files", "--download=txt").err
    assert crawl(f"{site.url}/again", "--with=params").err == f"{NO_LINKS}\n"


def test_a_wrong_value_that_scrape_leaves_is_named_and_blames_no_line(crawl, serve):
    crawl.edit("page.links = [None, 'abc', [None], page.links][page.depth]")
    run = crawl(serve(fallback=links("a/")), "--max-depth=3")
    assert [note.partition("; linked")[0] for note in run.notes.values()] == [
        "scrape failed: TypeError: page.links must be a list, not NoneType",
        "scrape failed: TypeError: page.links must be a list, not str",
        "scrape failed: TypeError: page.links must hold strings, not NoneType",
        "",
    ]
