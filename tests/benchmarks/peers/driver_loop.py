"""Load pages and do nothing else: the floor for a Selenium crawler.

Arguments: BROWSER DRIVER "URL URL ..." [CHROME_ARG ...].
"""

import sys

from selenium.webdriver import Chrome, ChromeOptions, ChromeService

browser, chromedriver, urls, *args = sys.argv[1:]
options = ChromeOptions()
options.binary_location = browser
options.arguments.extend([
    "--headless=new", "--disable-dev-shm-usage", "--disable-gpu",
    "--disable-background-networking", "--disable-component-update", *args,
])  # fmt: skip
with Chrome(options, ChromeService(chromedriver)) as driver:
    for url in urls.split():
        driver.get(url)
