"""Secrets reach the start URL's host, and nothing else."""

import base64

import pytest

from support import FAST, HTTP, POLICY, links, on, redirect, reply

PASSWORD = "hunter2:/@ü"
TOKEN = "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode()
COOKIES = (
    "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\thunter2\n"
    "#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t4102444800.5\thidden\tZürich\n"
    "127.0.0.1\tFALSE\t/\tFALSE\t0\tempty\t\n"
    "127.0.0.1\tFALSE\t/\tFALSE\t1\texpired\tx\n"
    ".elsewhere.test\tTRUE\t/\tFALSE\t0\tforeign\tx\n"
)


def sent_cookies(site, path):
    return set(site.header(path, "Cookie").encode("latin-1").decode().split("; "))


def guarded(answer):
    def check(handler):
        challenge = reply("Who are you?", status=401, WWW_Authenticate='Basic realm="staging"')
        (answer if handler.headers["Authorization"] == TOKEN else challenge)(handler)

    return check


@on(*POLICY, *FAST)
def test_a_password_and_cookies(crawl, serve):
    other = serve(fallback=guarded(reply()))
    site = serve({
        "/": guarded(reply(links("a/b", "away") + f"<img src='{other.url}/image'>")),
        "/a/b": guarded(reply()),
        "/away": guarded(redirect(other.url)),
    })  # fmt: skip
    (crawl.folder / "cookies.txt").write_text(COOKIES, encoding="utf-8")
    flags = ["--with=access,resume,export", "--cookies=cookies.txt"]
    run = crawl(site, *flags, env={"CRAWL_AUTH": f"me:{PASSWORD}"})
    assert run.outcomes == {"/": "visit", "/a/b": "visit", "/away": "skip"}
    assert sent_cookies(site, "/a/b") == {"session=hunter2", "hidden=Zürich", "empty="}
    assert not any(asked.headers["Authorization"] for asked in other.log)
    stored = [crawl.folder / "crawl.db", *(crawl.folder / "output").iterdir()]
    for content in [(run.out + run.err).encode(), *(path.read_bytes() for path in stored)]:
        assert b"hunter2" not in content and TOKEN[6:].encode() not in content


@on("selenium")
def test_a_wrong_password_is_a_401(crawl, serve):
    run = crawl(serve(fallback=guarded(reply())), "--with=access", "--auth=me:wrong")
    assert run.lines == [("error", "/", "HTTP 401")]


@pytest.mark.parametrize(
    "content",
    [
        ("# Netscape HTTP Cookie File\n\n" + COOKIES).replace("\n", "\r\n").encode("utf-8-sig"),
        COOKIES.encode("utf-16"),
        COOKIES.replace("\t", "    ").encode(),
        COOKIES.replace("127.0.0.1", "127.0.0.1:8000").replace("FALSE", "false").encode(),
    ],
    ids=["windows", "utf-16", "pasted", "wget"],
)
def test_cookie_files_as_people_save_them(crawl, serve, content):
    (crawl.folder / "cookies.txt").write_bytes(content)
    site = serve({"/": ""})
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    crawl(site, "--with=access", "--cookies=cookies.txt", env=ascii_locale)
    assert sent_cookies(site, "/") == {"session=hunter2", "hidden=Zürich", "empty="}


@pytest.mark.parametrize("line", ['[{"value": "hunter2"}]', "a\tTRUE\t/\tTRUE\t0\ts\thunter2\0"])
def test_a_cookie_file_of_another_kind_is_refused_by_line(crawl, serve, line):
    (crawl.folder / "cookies.json").write_text(f"\n{line}")
    run = crawl(serve(), "--with=access", "--cookies=cookies.json", code=2)
    assert "cookies.json, line 2" in run.err and "hunter2" not in run.err


@on(*HTTP, *FAST)
def test_headers_stay_with_the_start_host(crawl, serve):
    proxy = serve({"http://a.test/": links("b", "//sub.a.test/")}, "")
    flags = ["--subdomains", f"--proxy={proxy.url}", "--header=X-Key:  k: v", "--auth=me:pw"]
    crawl("http://a.test", "--with=access,scope", *flags)
    assert proxy.header("http://a.test/b", "X-Key") == "k: v"
    for name in ("X-Key", "Authorization"):
        assert proxy.header("http://sub.a.test/", name) is None


def test_a_cookie_for_one_host_stays_there(crawl, serve):
    proxy = serve({"http://b.a.test/": links("//c.b.a.test/")}, "")
    lines = [
        "a.test FALSE / FALSE 0 parent 1",
        "b.a.test FALSE / FALSE 0 own 1",
        ".a.test TRUE / FALSE 0 all 1",
    ]
    (crawl.folder / "jar").write_text("\n".join(lines))
    flags = ["--with=access,scope", "--subdomains", "--cookies=jar", f"--proxy={proxy.url}"]
    crawl("http://b.a.test", *flags)
    assert sent_cookies(proxy, "http://b.a.test/") == {"own=1", "all=1"}
    assert sent_cookies(proxy, "http://c.b.a.test/") == {"all=1"}


@on(*HTTP, *FAST)
def test_a_private_authority_and_no_secrets_down_to_http(crawl, serve, tls):
    site, proxy = serve(tls=tls), serve(fallback="")
    site.pages["/"] = redirect(f"http://{site.host}/down")
    flags = ["--with=access,robots", "--ca-file=ca.pem", "--auth=me:pw", "--header=X-Key: 1"]
    crawl(site, *flags, env={"HTTP_PROXY": proxy.url})
    assert site.header("/", "X-Key") == "1"
    assert proxy.paths[-1].endswith("/down")
    assert not any(asked.headers["Authorization"] or asked.headers["X-Key"] for asked in proxy.log)


@on("selenium")
def test_chrome_uses_the_proxy(crawl, serve):
    proxy = serve({"http://a.test/": ""})
    assert crawl("http://a.test", "--with=access", f"--proxy={proxy.url}").visits == ["/"]


@pytest.mark.parametrize("flag", ["--header=A: b", "--proxy=me:pw@127.0.0.1:1"])
@on("selenium")
def test_chrome_refuses_what_it_cannot_do_safely(crawl, serve, flag):
    run = crawl(serve(), "--with=access", flag, code=2)
    assert flag.partition("=")[0] in run.err.splitlines()[-1] and "is refused" in run.err
