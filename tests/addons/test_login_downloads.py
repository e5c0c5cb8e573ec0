"""The add-ons' own requests notice a lost login, log in again and are repeated."""

import pytest

from support import POLICY, links, on, redirect, reply

FORM = "<form method=post action=/login><input name=user><input type=password name=pass></form>"
FLAGS = ["--login-url=/login", "--username=me"]
ENV = {"CRAWL_PASSWORD": "secret"}
WAYS = {
    "redirect": redirect("/login?next=/x"),
    "by way of another page": redirect("/check-session"),
    "form in place": reply(FORM),
    "401": reply(status=401),
}


def club(serve, pages, turn_away):
    """Return a site whose first session ends with the first request for anything but a page."""

    def answer(handler):
        number = (handler.headers["Cookie"] or "").removeprefix("id=")
        is_over = number == "1" and handler.path != "/"
        site.ended = site.ended or is_over
        is_member = number and not (number == "1" and site.ended)
        (pages.get(handler.path, reply(status=404)) if is_member else turn_away)(handler)

    def log_in(handler):
        site.logins += handler.command == "POST"
        is_post = handler.command == "POST"
        (redirect("/", Set_Cookie=f"id={site.logins}") if is_post else reply(FORM))(handler)

    site = serve({"/login": log_in, "/login?next=/x": log_in}, answer)
    site.pages["/check-session"] = WAYS["redirect"]
    site.logins, site.ended = 0, False
    return site


@pytest.mark.parametrize("way", WAYS)
def test_check(crawl, serve, way):
    images = "".join(f"<img src=/{name}.png>" for name in ("dead", *range(8)))
    pages = {f"/{number}.png": reply(type="image/png") for number in range(8)}
    site = club(serve, {"/": reply(images), **pages}, WAYS[way])
    for _ in range(2):
        run = crawl(site, *FLAGS, "--with=check,resume", "--fail-on-broken", env=ENV, code=3)
        assert "broken /dead.png (HTTP 404" in run.out and "1 broken, 0 unverified" in run.err
    assert site.logins == 3  # at the start of each run, and once more


@on(*POLICY)
def test_files(crawl, serve):
    way = "form in place" if crawl.template == "asyncio" else "redirect"
    pdf = reply("%PDF-1", type="application/pdf")
    home = links("a.pdf") + "<embed src=/get/7>" * (not crawl.chrome)
    site = club(serve, {"/": reply(home), "/a.pdf": pdf, "/get/7": pdf}, WAYS[way])
    run = crawl(site, *FLAGS, "--download=pdf", env=ENV)
    saved = [path.read_text() for path in crawl.folder.glob("output/files/**/*.pdf")]
    assert saved == ["%PDF-1"] * (2 - crawl.chrome) and site.logins == 2
    assert "Logging in again" in run.err and "Warning" not in run.err


def test_a_file_that_is_not_for_this_account_is_unverified(crawl, serve):
    pages = {"/": reply("<img src=/closed.png>"), "/closed.png": WAYS["redirect"]}
    site = club(serve, pages, WAYS["redirect"])
    run = crawl(site, *FLAGS, "--with=check", env=ENV)
    assert "unverified /closed.png (was sent to the login form, though logged in" in run.out


@pytest.mark.parametrize("has_retry", [False, True])
def test_a_post_that_is_turned_away_is_repeated_only_with_retry(crawl, serve, has_retry):
    crawl.edit("if not page.depth: page.post('/api', json={})")
    site = club(serve, {"/": reply(), "/api": reply()}, WAYS["redirect"])
    run = crawl(site, *FLAGS, *["--with=retry"] * has_retry, env=ENV)
    assert site.paths.count("/api") == 1 + has_retry and site.logins == 2
    assert [line[0] for line in run.posts] == ["visit" if has_retry else "error"]


def test_a_further_host_is_not_expected_to_know_of_the_login(crawl, serve):
    docs = serve({"/": links("private"), "/private": reply(status=401)})
    site = club(serve, {"/": reply("<p id=me>" + links(docs.url))}, WAYS["redirect"])
    run = crawl(site, *FLAGS, "--logged-in=#me", f"--host={docs.host}", env=ENV)
    assert run.visits == ["/", f"{docs.url}/"] and site.logins == 1
