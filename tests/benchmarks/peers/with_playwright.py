"""Crawl with Crawlee's PlaywrightCrawler.

Arguments: URL WORKERS IGNORED_EXTENSIONS PAGES BROWSER [CHROME_ARG ...].
"""

import asyncio
import sys

from crawlee.crawlers import PlaywrightCrawler
from crawlee_settings import settings
from frontier import Frontier

HREFS = "[...document.querySelectorAll('a[href]')].map(a => a.getAttribute('href'))"


async def main(start_url, workers, ignored, pages, browser, *args):
    frontier = Frontier(start_url, ignored, int(pages))

    async def handle(context):
        if urls := frontier.new_urls(context.page.url, await context.page.evaluate(HREFS)):
            await context.add_requests(urls)

    crawler = PlaywrightCrawler(
        request_handler=handle,
        headless=True,
        fingerprint_generator=None,
        browser_launch_options={
            "executable_path": browser,
            "args": ["--disable-gpu", *args],
            "chromium_sandbox": "--no-sandbox" not in args,
        },
        **settings(int(workers)),
    )
    await crawler.run([start_url])


asyncio.run(main(*sys.argv[1:]))
