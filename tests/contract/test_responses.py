"""Redirects, faults and limits."""

import gzip
import itertools
import os
import random
import zlib
from collections import Counter

import pytest

from support import (
    FAST,
    HTTP,
    POLICY,
    REMOTE,
    hang,
    links,
    on,
    raw,
    redirect,
    reply,
    slow,
    stream,
    turns,
)

CUT_SHORT = raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n<p>a")
NOT_HTTP = raw(b"SSH-2.0-OpenSSH\r\n\r\n")
BAD_GZIP = reply(gzip.compress(b"")[:10] + b"\xff" * 99, Content_Encoding="gzip")


def with_index(pages):
    return {"/": links(*pages), **pages}


@pytest.mark.cold
@on(*POLICY, *FAST, *REMOTE)
def test_redirects(crawl, serve):
    other = serve()
    linked = {
        "/api": redirect("/api/", 308),
        "/old": redirect("/new#top", 301),
        "/new": "",
        "/chain": redirect("/middle", 303),
        "/home": redirect("/"),
        "/broken": redirect("/gone", 307),
        "/away": redirect(f"{other.url}/x"),
        "/mail": redirect("mailto:a@b.test"),
        "/unusable": redirect("http://[x/"),
        "/file": redirect("/file.PDF"),
        "/nowhere": reply("x", status=302),
        "/raw": redirect("/café".encode().decode("latin-1")),
        "/loop": redirect("/loop"),
        "/ten/0": redirect("1"),
        "/eleven/0": redirect("1"),
    }
    site = serve(with_index(linked))
    site.pages |= {"/api/": links("x"), "/middle": redirect("/end")}
    site.pages |= dict.fromkeys(["/api/x", "/end", "/caf%C3%A9", "/ten/10", "/eleven/11"], "")
    site.pages |= {f"/ten/{n}": redirect(str(n + 1)) for n in range(10)}
    site.pages |= {f"/eleven/{n}": redirect(str(n + 1)) for n in range(11)}
    run = crawl(site)
    assert run.visits == ["/", "/api/", "/api/x", "/caf%C3%A9", "/end", "/new", "/ten/10"]
    assert {url: note for outcome, url, note in run.lines if outcome == "skip"} == {
        "/api": "redirects to /api/",
        "/old": "redirects to /new",
        "/chain": "redirects to /end",
        "/home": "redirects to /",
        "/broken": "redirects to /gone",
        "/away": f"redirects to {other.url}/x",
        "/mail": "redirects to mailto:a@b.test",
        "/unusable": f"redirects to {'an unusable Location' if crawl.chrome else 'http://[x/'}",
        "/file": "redirects to /file.PDF",
        "/raw": "redirects to /caf%C3%A9",
        "/ten/0": "redirects to /ten/10",
    }
    assert {url: note for outcome, url, note in run.lines if outcome == "error"} == {
        "/gone": "HTTP 404; linked from /",
        "/nowhere": "HTTP 302; linked from /",
        "/loop": "more than 10 redirects; linked from /",
        "/eleven/0": "more than 10 redirects; linked from /",
    }
    assert run.summary["Visited"] == str(len(run.lines))
    assert run.external == [f"{other.url}/x"]
    assert other.connections == []
    if not crawl.chrome:
        assert site.paths.count("/") == 2 and "/file.PDF" not in site.paths


@on(*POLICY, *FAST, *REMOTE)
def test_each_fault_is_one_error_line(crawl, serve):
    faults = {
        "/500": reply(links("no"), status=500),
        "/404-that-leaves": reply("<meta http-equiv=refresh content='0;url=/last'>", status=404),
        "/empty-404": reply(status=404),
        "/401": reply("x", status=401, WWW_Authenticate='Basic realm="x"'),
        "/cut-short": CUT_SHORT,
        "/not-http": NOT_HTTP,
        "/silent": raw(b""),
        "/bad-gzip": BAD_GZIP,
        "/hang": hang,
        "/drip": stream(itertools.repeat(b"<p>drip"), pause=0.1),
    }
    site = serve(with_index(faults | {"/last": ""}))
    run = crawl(site, "--timeout=4" if crawl.chrome else "--timeout=2")
    assert run.outcomes == {"/": "visit", "/last": "visit"} | dict.fromkeys(faults, "error")
    assert run.notes["/empty-404"] == "HTTP 404; linked from /"
    assert run.notes["/401"] == "HTTP 401; linked from /"
    assert all(run.notes[path].endswith("; linked from /") for path in faults)
    assert all("time" in run.notes[path].lower() for path in ("/hang", "/drip"))
    assert ("DECODING" if crawl.chrome else "decompressing") in run.notes["/bad-gzip"]
    assert set(site.paths) == set(site.pages)
    assert run.external == []


@on(*POLICY, *FAST, *REMOTE)
def test_what_is_not_html_is_skipped_unread(crawl, serve):
    sent = Counter()

    def zeros(name):
        while True:
            sent[name] += 2**16
            yield b" " * 2**16

    skipped = {
        "/204": reply(status=204),
        "/5gb": stream(zeros("zip"), type="application/zip", Content_Length=str(5 * 10**9)),
        "/endless-text": stream(zeros("text"), pause=0.01, type="text/plain"),
        "/svg": reply("<svg xmlns='http://www.w3.org/2000/svg'/>", type="image/svg+xml"),
        "/xhtml": reply("<html/>", type="application/xhtml+xml"),
        "/json": reply("{}", type="application/json"),
    }
    site = serve(with_index(skipped | {"/upper": reply(type="TEXT/HTML"), "/frames": "<frameset>"}))
    run = crawl(site, "--timeout=600", env={"HOME": str(crawl.folder)})  # none may be waited out
    assert run.visits == ["/", "/frames", "/upper"]
    assert {url for url in run.outcomes if run.outcomes[url] == "skip"} == set(skipped)
    assert run.notes["/5gb"] == "not HTML: application/zip"
    assert max(sent.values()) < 10**8
    assert not list(crawl.folder.rglob("*5gb*")) + list(crawl.folder.rglob("*.crdownload"))


@on(*POLICY, *FAST, *REMOTE)
def test_an_untrusted_certificate_is_an_error(crawl, serve, tls):
    site = serve({"/": ""}, tls=tls)
    run = crawl(site)
    assert run.outcomes == {"/": "error"}
    assert "CERT" in run.notes["/"]
    assert (site.paths, run.external) == ([], [])


@on(*POLICY, *FAST, *REMOTE)
def test_an_ever_longer_url_ends_at_the_limit(crawl, serve):
    site = serve(fallback=links("x" * 2999 + "/"))
    run = crawl(site)
    assert [len(path) for path in site.paths] == [1, 3001, 6001]
    assert run.summary["Rejected"] == "1 (URL too long 1)"


def test_a_base_past_the_url_limit_is_an_error(crawl, serve):
    run = crawl(serve({"/": f"<base href={'/a' * 5000}>" + links(*range(9))}))
    assert "<base> is longer than the limit" in run.notes["/"]


@on(*HTTP)
def test_a_cookie_check_may_pass_through_a_visited_page(crawl, serve):
    pages = {"/gate": turns("", redirect("/p")), "/p": turns(redirect("/gate"), links("deep"))}
    run = crawl(serve(with_index(pages), ""), "--workers=1")
    assert run.visits == ["/", "/deep", "/gate", "/p"]


@on(*HTTP, *FAST)
def test_compressed_pages(crawl, serve):
    packed = {
        "/gzip": reply(gzip.compress(links("1").encode()) + b"junk", Content_Encoding="GZIP"),
        "/deflate": reply(zlib.compress(links("2").encode()), Content_Encoding="deflate"),
        "/mislabelled": reply(links("3"), Content_Encoding="none"),
        "/cut": reply(gzip.compress(os.urandom(999))[:500], Content_Encoding="gzip"),
        "/brotli": reply(b"\x0b\x02", Content_Encoding="br"),
    }
    run = crawl(serve(with_index(packed), ""))
    assert run.visits == ["/", "/1", "/2", "/3", "/deflate", "/gzip", "/mislabelled"]
    assert "cut short" in run.notes["/cut"]
    assert "Content-Encoding: br" in run.notes["/brotli"]


@on(*HTTP, *FAST)
def test_huge_bodies_end_at_the_size_limit(crawl, serve):
    packer = zlib.compressobj(wbits=31)
    first, again = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    huge = {
        "/endless": stream(itertools.repeat(b" " * 2**16)),
        "/1gb-of-spaces": reply(first + again * 1023, Content_Encoding="gzip"),
    }
    run = crawl(serve(with_index(huge)), "--timeout=30")
    assert all("limit of 32 MiB" in run.notes[path] for path in huge)


@on(*HTTP, *FAST)
def test_large_and_hostile_markup(crawl, serve):
    """Quadratic time would take hours on these; the benchmarks measure the real time."""
    tails = ["<a ", "<!-- ", '<a href="', "<p x='", "<script>", "<div>", "<", "&#", "<a href=&#9"]
    pages = {f"/{n}": links(f"ok{n}") + tail * (2**20 // len(tail)) for n, tail in enumerate(tails)}
    site = serve(with_index(pages), "")
    assert len(crawl(site, "--timeout=60").visits) == 1 + 2 * len(tails)
    site.pages["/"] = "".join(f"<p>{'text ' * 21}{links(n)}" for n in range(100_000))
    assert crawl(site, "--max-pages=1").summary["Pending"] == "100000 (--max-pages 1)"


@on(*HTTP, *FAST)
def test_soak_with_a_tenth_of_the_requests_failing(crawl, serve):
    chance = random.Random(7)
    faults = [CUT_SHORT, NOT_HTTP, BAD_GZIP, raw(b""), reply(status=503), reply(status=302)]
    faults = faults * 9 + [slow(30), stream(itertools.repeat(b" "), pause=0.2)]
    paths = [f"/{n}" for n in range(2000)]
    broken = set(chance.sample(paths, 200))
    site = serve({"/": links(*paths)})
    for path in paths:
        good = links(*chance.sample(paths, 5))
        site.pages[path] = chance.choice(faults) if path in broken else good
    run = crawl(site, "--workers=50", "--timeout=8")
    assert {url for url in run.outcomes if run.outcomes[url] == "error"} == broken
    assert sorted(run.outcomes) == sorted(site.pages)
    asked = Counter(site.paths)  # a GET that gets no answer at all may be repeated, once
    assert all(1 <= asked[path] <= 1 + (path in broken) for path in site.pages)
    assert (run.summary["Visited"], run.summary["Errors"]) == ("2001", "200")
    assert "Pending" not in run.summary
