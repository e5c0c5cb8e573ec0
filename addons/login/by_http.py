"""Logs in with plain requests. The client shares its cookies with the crawl."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import crawl
from addons import Download, Page
from addons._lib.url_parts import origin_of
from addons.login.visitor import (
    Account,
    Attempt,
    Failure,
    departure,
    form_on,
    target_of,
    why_unsafe,
)

if TYPE_CHECKING:
    from addons import Client

NEEDS_CHROME = "If a script sends it, use a Chrome template"


class HttpVisitor:
    def __init__(self, client: "Client", start_url: str) -> None:
        self.client, self.start_url = client, start_url

    def visit(self, url: str) -> Page:
        return self.follow(url, {})

    def log_in(self, url: str, account: Account) -> Attempt | None:
        page = self.visit(url)
        if not (form := form_on(page, self.start_url)):
            return None
        if form.setting("method").lower() != "post":  # a GET would leave the password in logs
            raise Failure(f"the form is not sent by POST. {NEEDS_CHROME}")
        if not (password := form.password.attr("name")):
            raise Failure(f"the password field has no name. {NEEDS_CHROME}")
        typed = {password: account.password}
        if (field := form.username(account.fields)) is not None and field.attr("name"):
            typed[field.attr("name")] = account.username
        encoding = crawl.decode(page.body, page.content_type)[1]
        if form.element.attr("accept-charset") or encoding.startswith(crawl.NOT_FOR_QUERIES):
            encoding = crawl.web_codec(form.element.attr("accept-charset") or "") or "utf-8"
        entries = [
            tuple(text.encode(encoding, "xmlcharrefreplace") for text in entry)
            for entry in form.entries(typed | account.fields)
        ]
        # Defences against CSRF look for these two, as a browser sends them.
        headers = {"Origin": origin_of(page.url), "Referer": page.url}
        return Attempt(form, page, self.follow(target_of(form, page), headers, entries))

    def follow(self, url: str, headers: dict[str, str], form: Any = None) -> Page:
        """Make a request, and follow its redirects for as long as they stay on the host."""
        hops: list[tuple[str, int]] = []
        while len(hops) <= crawl.MAX_REDIRECTS:
            page = Download(url, hops=hops, extras={"urgent": True})
            page.request_headers = {"Accept": "text/html,*/*;q=0.8", **headers}
            method = "POST" if form else "GET"
            for pause in self.client.tries(page, method=method):
                self.client.request(page, receive, method=method, form=form, pause=pause)
            if not (target := page.redirect_target):
                if page.outcome == "visit":
                    page.end("")  # it is not read yet
                return page
            if why_unsafe(target, url):
                return departure(url, page.status if form else 302, target)
            if page.status not in (307, 308):  # those two ask for the same request elsewhere
                headers, form = {}, None
            hops.append((url, page.status))
            url = target
        raise Failure(f"more than {crawl.MAX_REDIRECTS} redirects")


def receive(page: Download, chunks: Iterator[bytes]) -> None:
    """Keep the body whatever the status: a refusal's has the site's message."""
    body = crawl.Body(page)
    for chunk in chunks:
        body.add(chunk)
    page.body = body.whole()
