"""Many login forms, filled in by HTTP and in Chrome. Each page of the site needs the next form."""

import re

from support import Crawler, links, on, redirect, reply

FLAGS = ["--with=login", "--login-url=/login", "--username=me"]
ENV = {"CRAWL_PASSWORD": "a~*ü €&"}
TYPED = "user=me&pass=a%7E*%C3%BC+%E2%82%AC%26"
USER, PASS = "<input name=user>", "<input type=password name=pass>"
FIELDS, GO = USER + PASS, "<button>Go</button>"


def form(inside, attributes=""):
    return f"<form method=post action=/in {attributes}>{inside}</form>"


def trap(attributes="", around=""):
    """A form with a field that robots take for the name's."""
    return form(f"{USER}<div {around}><input name=login {attributes}></div>{PASS}{GO}")


TRAPPED = TYPED.replace("&", "&login=&")
ODD_CONTROLS = """
    <input type=hidden name=_charset_><input type=file name=photo><input name='a"b' value=c hidden>
    <textarea name=text dirname=way>one\ntwo</textarea><input type=hidden name=h value="1&#10;2">
    <input type=radio name=r value=1 checked><input type=radio name=r value=2 checked>
    <input type=checkbox name=box checked><select name=s multiple><option selected>x<option>y
    </select><input type=reset name=reset><input type=range name=range><input type=color name=color>
"""
# Each form, with the body that it must give. None leaves that to Chrome.
FORMS = {
    form(f"<input type=username name=user>{PASS}"): TYPED,
    form(f"<input type=password name=x style='display:none'>{FIELDS}"): f"x=&{TYPED}",
    form("<input type=password name=x>", "style='display:none'") + form(FIELDS): TYPED,
    "<style>p + .a input {visibility: hidden}</style>"
    + form(f"{USER}<p></p><div class=a><input name=login></div>{PASS}"): TRAPPED,
    "<link rel=stylesheet href=/site.css>" + trap(around="class=away"): TRAPPED,
    trap(around="hidden"): TRAPPED,
    trap("style='position: absolute; left: -9999px'"): TRAPPED,
    trap("style='opacity: 0'"): TRAPPED,
    trap(around="style='height: 0; overflow: hidden'"): TRAPPED,
    trap("disabled"): TYPED,
    "<div>" + form(f"{USER}</div>{PASS}{GO}") + "<input name=q>": TYPED,
    form(
        "<fieldset disabled><legend><input type=hidden name=a></legend><input name=login>"
        f"<input type=hidden name=b></fieldset>{FIELDS}<noscript><input name=nojs></noscript>{GO}"
    ): f"a=&{TYPED}",
    form(f"{FIELDS}<input type=submit name=go><input type=hidden name=z>"): f"{TYPED}&go=Submit&z=",
    form(
        f"{FIELDS}<button name=no style='display:none'>Abbrechen</button><button name=go>Weiter"
    ): f"{TYPED}&go=",
    form(f"{FIELDS}<input type=submit name=go value=1 hidden>"): f"{TYPED}&go=1",
    form(f"{FIELDS}<input type=image name=go alt=Weiter>"): None,
    form("<input name=user maxlength=1>" + PASS): TYPED.replace("me", "m"),
    form(FIELDS + ODD_CONTROLS + GO): None,
    form(FIELDS + ODD_CONTROLS + GO, "enctype=multipart/form-data"): None,
    form(f"{FIELDS}<button formenctype=text/plain name=go>Go</button>"): None,
    form(f"{FIELDS}<input type=hidden name=_charset_>", "accept-charset='x iso-8859-2'"): None,
    f"<div><template shadowrootmode=open>{form(FIELDS + GO)}</template></div>": TYPED,
}

COMPONENT = """<script>customElements.define("x-field", class extends HTMLElement {
    connectedCallback() {
        const root = this.attachShadow({mode: "open"}), name = this.getAttribute("name");
        root.innerHTML = `<input type=${this.getAttribute("type")}>`;
        this.closest("form").addEventListener("formdata",
            event => event.formData.append(name, root.firstChild.value));
    }
})</script>"""
LOCKED = "readonly onfocus='setTimeout(() => this.readOnly = false, 50)'"
SCRIPTED_FORMS = [
    form(f"<input name=user {LOCKED}><input type=password name=pass {LOCKED}>{GO}"),
    form(
        f"{FIELDS}<button id=go disabled>Go</button>",
        "oninput='setTimeout(() => go.disabled = false, 300)'",
    ),
    form(
        f"{FIELDS}<p id=place><button disabled>Go</button></p>",
        f"onchange='setTimeout(() => place.innerHTML = `{GO}`, 300)'",
    ),
    "<div id=a></div><script>a.attachShadow({mode: 'open'}).innerHTML = '<p></p>';"
    f"a.shadowRoot.firstChild.attachShadow({{mode: 'open'}}).innerHTML = `{form(FIELDS + GO)}`"
    "</script>",
    form(f"<x-field name=user></x-field><x-field name=pass type=password></x-field>{GO}")
    + COMPONENT,
]


def posts_for(forms, crawl, serve):
    """Return the type and the body that a crawl posts for each form."""
    posts = []

    def accept(handler):
        body = handler.rfile.read(int(handler.headers["Content-Length"])).decode("latin-1")
        parts = handler.headers["Content-Type"], body
        posts.append([re.sub(r"(?<=Boundary)\w{16}", "", part) for part in parts])
        reply("Welcome.")(handler)

    def page(handler):
        number = int(handler.path[1:])
        html = links(f"/{number + 1}") if number < len(forms) else ""
        (reply(html) if number <= len(posts) else redirect("/login"))(handler)

    pages = {
        "/login": lambda handler: reply(forms[min(len(posts), len(forms) - 1)])(handler),
        "/in": accept,
        "/site.css": reply(".away {position: fixed; top: -100em}", type="text/css"),
    }
    crawl.start(f"{serve(pages, page).url}/1", *FLAGS, env=ENV).result(600)
    assert len(posts) == len(forms), f"no login with {forms[len(posts)]}"
    return dict(zip(forms, posts, strict=True))


@on("selenium")
def test_http_posts_what_chrome_posts(crawl, serve, tmp_path_factory):
    in_chrome = posts_for([*FORMS], crawl, serve)
    plain = Crawler("threadpool", tmp_path_factory.mktemp("http"))
    try:
        by_http = posts_for([*FORMS], plain, serve)
    finally:
        plain.close()
    for html, body in FORMS.items():
        assert by_http[html] == in_chrome[html], html
        assert body in (None, in_chrome[html][1]), html


@on("selenium")
def test_forms_that_need_their_scripts(crawl, serve):
    posts = posts_for(SCRIPTED_FORMS, crawl, serve)
    assert [body for _, body in posts.values()] == [TYPED] * len(SCRIPTED_FORMS)


@on("selenium")
def test_a_button_that_stays_disabled(crawl, serve):
    site = serve({"/login": form(f"{FIELDS}<button disabled>Go</button>")})
    run = crawl(site, *FLAGS, "--timeout=4", env=ENV, code=1)
    assert "the form's button stays disabled" in run.err
