"""Our link reading against selectolax, and our URL resolution against ada-url."""

import random

import ada_url
import pytest
from selectolax.lexbor import LexborHTMLParser

from addons.fast import hrefs as fast
from crawlparts import Reader, Settings
from crawlparts.encodings import decode, web_codec
from crawlparts.markup import find_hrefs
from crawlparts.reader import make_tree
from crawlparts.urls import host_of, resolve

MARKUP = [
    *"<p> </p> <div> </div> <b> </b> </a> <br/> text < > & &# \" ' = - -- <!-- --> --!>".split(),
    *"<!--> <!x <?php ?> <![CDATA[ ]]> </ <script> </script> <style> </style> <title>".split(),
    *"</title> <textarea> </textarea> <xmp> </xmp> <iframe> </iframe> <noscript> <abbr".split(),
    *["<p title='", '<img alt="', "<i x=", " ", "\n", "<!DOCTYPE html>", "</SCRIPT ", "<a ", "é"],
]
ATTRIBUTES = [
    "",
    "class=x",
    'title="a > b"',
    "x='href=no'",
    "data-href=no",
    "/",
    "hreflang=en",
    "y",
]
VALUES = "a / ? = ; # é &amp; &copy &copy= &copyx &notit; &#65; &#x41 &lt &AMP; &no; &".split()
VALUES += ["\xa0", "\u2028"]  # no spaces to HTML, so they don't end a value without quotes
VALUES += ["\0"]
STARTS = [
    "",
    "",
    "",
    "/",
    "./",
    "../",
    "?",
    " ",
    "//",
    "http://",
    "HTTPS://",
    "http:",
    "\\\\",
    "x:",
]
HOSTS = "a.test A.Test:80 b.test:443 u:p@c.test:8080 bücher.test [::1] [0::A]:81 127.1 a_b".split()
PIECES = [
    *"a B.html / / / . .. %2e %2F %zz é 日本 \\ ? # & = + ; : @ ~ ' \" < { ^ [ ]".split(),
    " ",
    "\t",
]
BASES = ["http://a.test/", "https://a.test:8443/x/y.html?q=1/2", "http://a.test/x//y/"]


def random_link(chance):
    value = "".join(chance.choices(VALUES, k=chance.randrange(5)))
    quote, space = chance.choice(['"', "'", ""]), chance.choice(["", " ", "\n"])
    href = f"{chance.choice(['href', 'HREF'])}{space}={space}{quote}{value}{quote}"
    attributes = [href, *chance.choices([*ATTRIBUTES, "href=other"], k=2)]
    chance.shuffle(attributes)
    return f"<{chance.choice('aA')} {' '.join(attributes)}{chance.choice(['>', '/>', ' >'])}"


def random_href(chance):
    start = chance.choice(STARTS)
    if start.endswith(("//", "\\", "http:")):
        start += chance.choice(HOSTS) + chance.choice("/?")
    elif start != "?":
        start += chance.choice(["a", ".", ".."])
    return start + "".join(chance.choices(PIECES, k=chance.randrange(7)))


def up_to_the_fragment(hrefs):
    return {href.partition("#")[:2] for href in hrefs}


@pytest.mark.parametrize("seed", range(3))
def test_hrefs_equal_selectolaxs(seed):
    chance = random.Random(seed)
    for _ in range(1500):
        parts = [random_link(chance) for _ in range(4)] + chance.choices(MARKUP, k=8)
        chance.shuffle(parts)
        html = "".join(parts)
        theirs = [a.attributes["href"] or "" for a in LexborHTMLParser(html).css("a[href]")]
        ours = find_hrefs(html)["a"]
        assert up_to_the_fragment(ours) == up_to_the_fragment(theirs), html


@pytest.mark.parametrize("with_trees", [False, True])
def test_the_fast_addon_finds_the_same_links(with_trees):
    native, from_trees = fast.NativeHrefs(find_hrefs, make_tree), 0
    odd = """<script/> <iframe/> <xmp/> <textarea/> <title/> <noembed> <plaintext> </html> <select>
        <frameset> <svg> <svg> </svg> <math> <foreignObject> <desc> <table> <tr> <td> <style/>
        <option> </body> <head> </noscript> <button> <mi> <noframes> <frame>"""
    markup = [*MARKUP, *odd.split(), "<base href=x>", "<a xlink:href=x>", "\0", "\r"]
    chance = random.Random(0)
    for _ in range(6000):
        parts = [random_link(chance) for _ in range(3)] + chance.choices(markup, k=5)
        if chance.random() < 0.1:
            mode = chance.choice(["", " shadowrootmode=open"])
            parts.append(f"<div><template{mode}>{random_link(chance)}</template>")
        chance.shuffle(parts)
        html = "".join(parts)
        ours, theirs = find_hrefs(html), native.find(html)
        assert ours["base"][:1] == theirs["base"][:1], html
        assert up_to_the_fragment(ours["a"]) == up_to_the_fragment(theirs["a"]), html
        if with_trees:
            from_trees += bool(fast.in_tree(native.make_tree(html)))
    assert (from_trees > 2000) == with_trees


def test_the_fast_addon_parses_each_page_once_and_only_while_trees_are_wanted():
    parsed = []
    native = fast.NativeHrefs(None, lambda html: parsed.append(html) or make_tree(html))
    pages = [f"<a href={number}>" for number in range(6)]
    for number, html in enumerate(pages):
        assert native.find(html)["a"] == [str(number)]
        assert number not in (1, 2, 3) or native.make_tree(html).select("a")
    assert parsed == pages[1:5]


@pytest.mark.parametrize("seed", range(3))
def test_urls_equal_adas(seed):
    chance = random.Random(seed)
    for _ in range(5000):
        href, base = random_href(chance), chance.choice(BASES)
        try:
            url = ada_url.URL(href, base)
            url.hash = url.username = url.password = ""
            theirs = url.href if url.protocol in ("http:", "https:") else ""
        except ValueError:
            theirs = ""
        assert resolve(href, base) == theirs, (href, base)


def test_no_input_raises_and_normalizing_twice_changes_nothing():
    chance = random.Random(0)
    junk = [
        *STARTS,
        *HOSTS,
        *PIECES,
        *MARKUP,
        "\0",
        "\ud800",
        "%",
        "%25",
        "９",
        "。",
        "℀",
        "9" * 5000,
    ]
    for _ in range(8000):
        text = "".join(chance.choices(junk, k=chance.randrange(8)))
        encoding = chance.choice(["utf-8", "cp1252", "cp932", "iso2022_jp"])
        for url in Reader(Settings()).find_links(f"<a href='{text}'>{text}", BASES[1], encoding):
            assert resolve(url) == url, text
        url = resolve(f"http://{text}")
        assert resolve(url) == url, text
        label = f"text/html; charset={text}"
        assert decode(bytearray(chance.randbytes(9)), label)[0]


def test_no_python_codec_that_browsers_lack_is_used():
    for label in "utf-7 utf-32 hex base64 rot13 zlib idna punycode unicode_escape cp037".split():
        assert web_codec(label) == ""


def test_http_and_https_on_default_ports_are_one_host():
    def host(url):
        return host_of(resolve(url))

    assert host("http://a.test:80") == host("https://A.test:443") != host("http://a.test:443")
