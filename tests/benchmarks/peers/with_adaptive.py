"""Crawl with Crawlee's AdaptivePlaywrightCrawler, which samples at its own default rate.

Arguments: URL WORKERS IGNORED_EXTENSIONS PAGES BROWSER [CHROME_ARG ...]. PAGES is 0 for all.
"""

import asyncio
import sys

from crawlee.crawlers import AdaptivePlaywrightCrawler
from crawlee_settings import settings
from frontier import Frontier


async def main(start_url, workers, ignored, pages, browser, *args):
    frontier = Frontier(start_url, ignored, int(pages) or None)
    found = {}  # a sampled page is handled twice, and only one of the results is kept

    async def handle(context):
        url = context.request.url
        hrefs = context.parsed_content.root.xpath("//a/@href", smart_strings=False)
        found[url] = found.get(url, []) + frontier.new_urls(url, hrefs)
        if found[url]:
            await context.add_requests(found[url])

    crawler = AdaptivePlaywrightCrawler.with_parsel_static_parser(
        request_handler=handle,
        playwright_crawler_specific_kwargs={
            "headless": True,
            "fingerprint_generator": None,
            "browser_launch_options": {
                "executable_path": browser,
                "args": ["--disable-gpu", *args],
                "chromium_sandbox": "--no-sandbox" not in args,
            },
        },
        **settings(int(workers)),
    )
    await crawler.run([start_url])


asyncio.run(main(*sys.argv[1:]))
