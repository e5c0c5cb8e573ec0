"""Logs in with plain requests. The client shares its cookies with the crawl."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import turbohtml

import crawl
from addons import Download, Page
from addons._lib.logged_in import html_of
from addons._lib.url_parts import origin_of
from addons.login.form import PASSWORD, SUBMIT, TEXT, Form
from addons.login.sight import Sight
from addons.login.submission import body_of
from addons.login.visitor import (
    OWN_REQUEST,
    Account,
    Attempt,
    Failure,
    check_target,
    departure,
    form_on,
    target_of,
    why_unsafe,
)

if TYPE_CHECKING:
    from addons import Client

NEEDS_CHROME = "If a script sends it, use a Chrome template"
STYLE_SHEET = "link[rel~=stylesheet][href]:not([rel~=alternate], [media=print], [disabled])"
MAX_SHEETS = 20


class HttpVisitor:
    def __init__(self, client: "Client", start_url: str) -> None:
        self.client, self.start_url = client, start_url

    def visit(self, url: str, anonymous: bool = False) -> Page:
        return self.follow(url, {}, anonymous=anonymous)

    def log_in(self, url: str, account: Account) -> Attempt | None:
        page = self.visit(url)
        if not (form := form_on(page, self.start_url)):
            return None
        if any(len(form.shown(css)) > 1 for css in (TEXT, PASSWORD, SUBMIT)):
            self.apply_style_sheets(form, page)  # they may hide all but one
            check_target(form, page)
        if form.setting("method").lower() != "post":  # a GET would leave the password in logs
            raise Failure(f"the form is not sent by POST. {NEEDS_CHROME}")
        if not form.password.attr("name"):
            raise Failure(f"the password field has no name. {NEEDS_CHROME}")
        content_type, body = body_of(form, account, encoding_for(form, page))
        # Defences against CSRF look for Origin and Referer, as a browser sends them.
        headers = {"Origin": origin_of(page.url), "Referer": page.url, "Content-Type": content_type}
        return Attempt(form, page, self.follow(target_of(form, page), headers, body))

    def apply_style_sheets(self, form: Form, page: Page) -> None:
        """Look at the form again, with the sheets that the page links to on its own host."""
        resolve = Page(page.url, html=html_of(page)).resolve
        *_, document = form.password.ancestors
        for link in document.select(STYLE_SHEET)[:MAX_SHEETS]:
            url = resolve(link.attr("href"))
            if url and not why_unsafe(url, page.url):
                with suppress(Failure):
                    sheet = self.follow(url, {"Accept": "text/css,*/*;q=0.1"})
                    style = turbohtml.Element("style")
                    style.set_text(html_of(sheet) if sheet.status == 200 else "")
                    link.replace_with(style)
        form.look(Sight())

    def follow(
        self, url: str, headers: dict[str, str], body: bytes | None = None, anonymous: bool = False
    ) -> Page:
        """Make a request, and follow its redirects for as long as they stay on the host."""
        hops: list[tuple[str, int]] = []
        while len(hops) <= crawl.MAX_REDIRECTS:
            page = Download(url, hops=hops, extras={"urgent": True, OWN_REQUEST: True})
            page.request_headers = {"Accept": "text/html,*/*;q=0.8", **headers}
            method = "POST" if body else "GET"
            for pause in self.client.tries(page, method=method):
                self.client.request(
                    page, receive, method=method, content=body, pause=pause, anonymous=anonymous
                )
            if not (target := page.redirect_target):
                if page.outcome == "visit":
                    page.end("")  # it is not read yet
                return page
            if why_unsafe(target, url):
                return departure(url, page.status if body else 302, target)
            if page.status not in (307, 308):  # those two ask for the same request elsewhere
                headers, body = {}, None
            hops.append((url, page.status))
            url = target
        raise Failure(f"more than {crawl.MAX_REDIRECTS} redirects")


def encoding_for(form: Form, page: Page) -> str:
    """Return the first encoding that the form accepts and browsers know, or else the page's."""
    labels = (form.element.attr("accept-charset") or "").replace(",", " ").split()
    encoding: str = next(filter(None, map(crawl.web_codec, labels)), "")
    encoding = encoding or crawl.decode(page.body, page.content_type)[1]
    return "utf-8" if encoding.startswith(crawl.NOT_FOR_QUERIES) else encoding


def receive(page: Download, chunks: Iterator[bytes]) -> None:
    """Keep the body whatever the status: a refusal's has the site's message."""
    body = crawl.Body(page)
    for chunk in chunks:
        body.add(chunk)
    page.body = body.whole()
