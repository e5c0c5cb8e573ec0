"""Click "load more" until all is shown. Paste this function over scrape() in a Chrome template."""

from crawl import Page


# --8<-- [start:paste]
def scrape(page: Page) -> None:
    from selenium.webdriver.support.wait import WebDriverWait

    def count_links() -> int:
        return len(page.driver.find_elements("css selector", "a[href]"))

    def click_and_wait(button: object) -> None:
        before = count_links()
        page.driver.execute_script("arguments[0].click()", button)
        WebDriverWait(page.driver, 5, poll_frequency=0.1).until(lambda _: count_links() > before)

    for _ in range(50):  # some lists never end
        buttons = page.driver.find_elements("css selector", "#load-more")
        if not buttons or not buttons[0].is_displayed():
            break
        click_and_wait(buttons[0])
    # --8<-- [end:paste]
