"""Move a Chrome template to Firefox. Paste the marked part over "Fetching with Chrome"."""

import argparse
import sys

from crawl import Page, read, resolve

# isort: split
# --8<-- [start:paste]
import shutil
from contextlib import suppress
from dataclasses import replace

from selenium.common import TimeoutException
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

from crawlparts.console import describe
from crawlparts.encodings import web_codec

LOOK = """const [navigation] = performance.getEntriesByType("navigation");
    return [window.__old, navigation?.name, navigation?.responseStatus ?? 0,
        document.contentType, document.characterSet];"""


def add_chrome_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--headed", action="store_true", help="show the window")


class Fetcher:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.alive: list[Firefox] = []
        self.idle: list[Firefox] = []

    def launch(self) -> Firefox:
        settings = FirefoxOptions()
        if not self.options.headed:
            settings.add_argument("-headless")
        settings.set_preference("general.useragent.override", self.options.user_agent)
        try:
            driver = Firefox(settings, FirefoxService(shutil.which("geckodriver") or "geckodriver"))
        except Exception as error:
            sys.exit(f"Failed to start Firefox: {describe(error)}")
        self.alive.append(driver)
        driver.set_page_load_timeout(self.options.timeout)
        return driver

    def fetch(self, page: Page) -> None:
        try:
            driver = self.idle.pop()
        except IndexError:
            driver = self.launch()
        try:
            download(driver, page)
            read(page, look_again)
        except Exception as error:
            fault = "timeout" if isinstance(error, TimeoutException) else "browser"
            page.end("error", describe(error).partition(" Stacktrace")[0], fault)
        self.idle.append(driver)

    def close(self) -> None:
        for driver in self.alive:
            with suppress(Exception):
                driver.quit()


def download(driver: Firefox, page: Page) -> None:
    driver.execute_script("window.__old = true")  # a 204 or a download leaves it in place
    driver.get(page.url)
    is_old, url, status, content_type, charset = driver.execute_script(LOOK)
    if is_old:
        page.end("skip", "no page")
    elif resolve(url) != page.url:
        page.status = 302  # Firefox does not tell which it was
        page.redirect(url)
    if not page.outcome:
        page.status, page.headers = status, {"content-type": content_type}
        page.driver, page.body = driver, driver.page_source.encode(errors="replace")
        page.location, page.encoding = resolve(driver.current_url), web_codec(charset) or "utf-8"


def look_again(page: Page) -> Page:
    return replace(page, html=page.driver.page_source, location=resolve(page.driver.current_url))
    # --8<-- [end:paste]
