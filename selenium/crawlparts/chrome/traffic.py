"""Follows a navigation in Chrome's log."""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from selenium.common import WebDriverException
from selenium.webdriver import Remote

from ..page import Page
from .faults import network_fault

AWAITED = ("Document", "Script", "XHR", "Fetch")  # the kinds of request that may bring links


class Asked(NamedTuple):
    """A request that a page has made."""

    url: str
    body: str
    is_own: bool  # or else it is a frame's or a worker's, whose content is not read


class Traffic:
    """One navigation as Chrome's log tells it: WebDriver knows of no status or redirect."""

    def __init__(self, driver: Remote) -> None:
        self.driver = driver
        self.facts: dict[str, dict[str, Any]] = defaultdict(dict)  # each request's events, merged
        self.hops: list[tuple[str, str, int]] = []  # the window's requests: id, URL, status before
        self.awaited: dict[str, Asked] = {}  # the unfinished requests, by id
        self.answered: set[Asked] = set()
        self.shown: dict[str, str] = {}  # for each frame, the request whose document it shows

    def update(self) -> bool:
        """Read the log. Return whether an awaited request began since the last time."""
        news = False
        for entry in self.driver.execute("getLog", {"type": "performance"})["value"]:
            logged = json.loads(entry["message"])
            method, event = logged["message"]["method"], logged["message"]["params"]
            frame, kind = event.get("frame", {}), event.get("type")
            key = event.get("requestId") or frame.get("loaderId")
            self.facts[key] |= event
            if method == "Network.requestWillBeSent" and kind in AWAITED:
                news = True
                is_own = bool(event["loaderId"]) and event.get("frameId") == logged["webview"]
                request = event["request"]
                self.awaited[key] = Asked(request["url"], request.get("postData", ""), is_own)
                if kind == "Document" and is_own:
                    status = event.get("redirectResponse", {}).get("status", 200)  # 200: a script
                    self.hops.append((key, request["url"] + request.get("urlFragment", ""), status))
            elif method in ("Network.loadingFinished", "Network.loadingFailed"):
                self.note_end(key)
            elif method == "Page.frameStoppedLoading":  # a stopped document has no other end
                self.note_end(self.shown.get(event["frameId"], ""))
            elif method == "Page.frameNavigated":
                self.shown[frame["id"]] = key
                if frame["id"] == logged["webview"]:
                    self.note_new_document(key, frame)
        return news

    def note_end(self, key: str) -> None:
        asked = self.awaited.pop(key, None)
        if asked and self.facts[key].get("response", {}).get("status") in (200, 204):
            self.answered.add(asked)

    def note_new_document(self, key: str, frame: dict[str, Any]) -> None:
        """Chrome does not always tell that the last document's requests have ended with it."""
        self.awaited = {
            other: asked
            for other, asked in self.awaited.items()
            if self.facts[other]["loaderId"] == key
        }
        self.answered.clear()
        if self.was_blocked(key):
            status = self.facts[key].get("statusCode", 200)
            self.hops.append((key, frame["unreachableUrl"], status))

    def is_about_to_refresh(self) -> bool:
        """A page's script can see a <meta> refresh, but not the header that does the same."""
        response = self.facts[self.hops[-1][0]].get("response", {}) if self.hops else {}
        headers = {name.lower(): value for name, value in response.get("headers", {}).items()}
        return bool(re.match(r"\s*[01]\s*[;,]", headers.get("refresh", "")))

    def was_blocked(self, key: str) -> bool:
        """Return whether a request was stopped on its way to another host."""
        return self.facts[key].get("errorText") == "net::ERR_BLOCKED_BY_ADMINISTRATOR"

    def was_shown(self, key: str) -> bool:
        """Return whether a request replaced the window's page. A 204 or a download does not."""
        return "frame" in self.facts[key]

    def judge(self, page: Page) -> bool:
        """Take the page along its redirects. Return whether it ends on HTML to read."""
        key = self.follow_redirects(page)
        response = self.facts[key].get("response")
        if response and not page.outcome:
            headers = {name.lower(): value for name, value in response["headers"].items()}
            page.accept(response["status"], {"content-type": response["mimeType"]} | headers)
        if not page.outcome:
            self.judge_arrival(page, key)
        return not page.outcome

    def follow_redirects(self, page: Page) -> str:
        """Move the page along the window's requests. Return the id of the last that counts."""
        key = self.hops[0][0]
        for hop, url, status in self.hops[1:]:
            by_server = hop == key  # a server's redirect keeps its request's id
            was_error_page = self.facts[key].get("response", {}).get("status", 0) >= 300
            by_page = not was_error_page and self.was_shown(hop)  # a script or a meta refresh
            if not page.outcome and (by_server or by_page):
                key, page.status = hop, status
                page.redirect(url)
        return key

    def judge_arrival(self, page: Page, key: str) -> None:
        """End the page unless that request's document arrived in the window."""
        failure = self.facts[key].get("errorText", "")
        if failure == "net::ERR_INVALID_REDIRECT":
            page.end("skip", "redirects to an unusable Location")
        elif not self.was_shown(key):
            page.end("skip", "not HTML: a download")
        elif "response" not in self.facts[key] or failure not in ("", "net::ERR_ABORTED"):
            page.end("error", failure or "no response", network_fault(failure))


def navigate(driver: Remote, url: str) -> Traffic:
    """Load a URL until its document is parsed, and return the traffic of that."""
    if "#" in url:  # a route: Chrome would only scroll, if it shows that document already
        driver.get("about:blank")
    Traffic(driver).update()  # discard what the last page left in the log
    try:
        driver.get(url)
    except WebDriverException as error:
        if "net::ERR_" not in str(error):  # those are in the traffic too
            raise
    return Traffic(driver)
