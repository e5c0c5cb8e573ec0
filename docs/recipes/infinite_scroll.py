"""Scroll until a page stops growing. Paste this function over scrape() in a Chrome template."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    from selenium.common import TimeoutException
    from selenium.webdriver.support.wait import WebDriverWait

    def height() -> int:
        return int(page.driver.execute_script("return document.documentElement.scrollHeight"))

    def scroll_and_wait() -> None:
        before = height()
        page.driver.execute_script("scrollTo({top: arguments[0], behavior: 'instant'})", before)
        WebDriverWait(page.driver, 2, poll_frequency=0.1).until(lambda _: height() > before)

    for _ in range(50):  # some lists never end
        try:
            scroll_and_wait()
        except TimeoutException:  # nothing more came
            break
    # --8<-- [end:paste]
