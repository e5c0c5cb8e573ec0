"""Keeps the HTTP client and every Chrome in step on cookies."""

from collections.abc import Callable
from contextlib import suppress
from http.cookiejar import Cookie
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from addons import Page
from addons._lib.jar import jar_cookie

Key = tuple[str, str, str]  # domain, path and name
Cookies = dict[Key, dict[str, Any]]  # each in Chrome's form


class SharedCookies:
    def __init__(self, session: Any, start_url: str) -> None:
        self.session, self.host = session, urlsplit(start_url).hostname or ""
        # For each driver, what the jar and that Chrome held when they last met.
        self.last: WeakKeyDictionary[Any, tuple[Cookies, Cookies]] = WeakKeyDictionary()

    def load(self, load: Callable[[Any, Page], None], driver: Any, page: Page) -> None:
        self.exchange(driver)
        load(driver, page)
        self.exchange(driver)

    def exchange(self, driver: Any) -> None:
        """Hand each side the other's changes. If both have changed a cookie, the jar's holds."""
        jar_before, chrome_before = self.last.get(driver, ({}, {}))
        in_chrome = cookies_of(driver)
        with self.session.cookie_lock:
            for_chrome = changes(jar_before, self.in_jar())
            for key, cookie in changes(chrome_before, in_chrome).items():
                if key not in for_chrome:
                    self.change_jar(key, cookie)
            in_jar = self.in_jar()
        for key, cookie in for_chrome.items():
            change_chrome(driver, key, cookie)
        self.last[driver] = in_jar, cookies_of(driver) if for_chrome else in_chrome

    def in_jar(self) -> Cookies:
        return by_key([chrome_form(cookie, self.host) for cookie in self.session.cookies.jar])

    def change_jar(self, key: Key, cookie: dict[str, Any] | None) -> None:
        jar = self.session.cookies.jar
        for old in [old for old in jar if key_of(chrome_form(old, self.host)) == key]:
            jar.clear(old.domain, old.path, old.name)
        if cookie:
            jar.set_cookie(jar_cookie(cookie))


def cookies_of(driver: Any) -> Cookies:
    found = driver.execute_cdp_cmd("Network.getAllCookies", {})["cookies"]
    return by_key([cookie for cookie in found if cookie["name"] and "partitionKey" not in cookie])


def change_chrome(driver: Any, key: Key, cookie: dict[str, Any] | None) -> None:
    from selenium.common import WebDriverException  # --help must work without Selenium

    with suppress(WebDriverException):  # it would have refused that cookie from the site too
        if cookie:
            driver.execute_cdp_cmd("Network.setCookie", cookie)
        else:
            named = dict(zip(("domain", "path", "name"), key, strict=True))
            driver.execute_cdp_cmd("Network.deleteCookies", named)


def key_of(cookie: dict[str, Any]) -> Key:
    return cookie["domain"], cookie["path"], cookie["name"]


def by_key(cookies: list[dict[str, Any]]) -> Cookies:
    return {key_of(cookie): cookie for cookie in cookies}


def changes(before: Cookies, now: Cookies) -> dict[Key, dict[str, Any] | None]:
    """Return the cookies that are new or different, and None for those that are gone."""
    return {key: now.get(key) for key in before | now if now.get(key) != before.get(key)}


# A jar spells each byte as a character, and adds `.local` to a host that has no dot.


def chrome_form(cookie: Cookie, host: str) -> dict[str, Any]:
    name, value = (
        text.encode("latin-1").decode(errors="replace")
        for text in (cookie.name, cookie.value or "")
    )
    return {
        "domain": host if cookie.domain == f"{host}.local" else cookie.domain,
        "path": cookie.path,
        "name": name,
        "value": value,
        "secure": cookie.secure,
        "httpOnly": any(map(cookie.has_nonstandard_attr, ["HttpOnly", "httponly"])),
        "expires": cookie.expires or -1,
    }
