"""Move a Chrome template to Firefox. Paste the marked part over its section "==== Chrome"."""

import argparse
import shutil
from contextlib import suppress

from crawl import Page, describe, find_links, resolve, run_scrape, web_codec

# isort: split
# --8<-- [start:paste]
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

LOOK = """const [navigation] = performance.getEntriesByType("navigation");
    return [window.__old, navigation?.responseStatus ?? 0, document.contentType, document.URL];"""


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
            raise SystemExit(f"Failed to start Firefox: {describe(error)}") from None
        self.alive.append(driver)
        driver.set_page_load_timeout(self.options.timeout)
        return driver

    def fetch(self, page: Page) -> None:
        try:
            driver = self.idle.pop()
        except IndexError:
            driver = self.launch()
        try:
            self.load(driver, page)
        except Exception as error:
            page.end("error", describe(error))
        self.idle.append(driver)

    def load(self, driver: Firefox, page: Page) -> None:
        driver.execute_script("window.__old = true")  # a 204 or a download leaves it in place
        driver.get(page.url)
        old, status, content_type, url = driver.execute_script(LOOK)
        if old:
            page.end("skip", "no page")
        elif resolve(url) != page.url:
            page.redirect(url)
        if not page.outcome and page.accept(status, {"content-type": content_type}):
            page.driver, page.html = driver, driver.page_source
            run_scrape(page)
            encoding = web_codec(driver.execute_script("return document.characterSet"))
            page.links = find_links(driver.page_source, page.url, encoding or "utf-8")

    def close(self) -> None:
        for driver in self.alive:
            with suppress(Exception):
                driver.quit()
        # --8<-- [end:paste]
