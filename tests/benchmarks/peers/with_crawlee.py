"""Crawl with Crawlee's ParselCrawler. Arguments: URL WORKERS IGNORED_EXTENSIONS."""

import asyncio
import sys

from crawlee.crawlers import ParselCrawler
from crawlee_settings import settings
from frontier import Frontier


async def main(start_url, workers, ignored):
    frontier = Frontier(start_url, ignored)

    async def handle(context):
        if "text/html" in context.http_response.headers.get("content-type", ""):
            # Straight from lxml, which spares a Selector for each link.
            hrefs = context.selector.root.xpath("//a/@href", smart_strings=False)
            if urls := frontier.new_urls(context.request.loaded_url, hrefs):
                await context.add_requests(urls)

    await ParselCrawler(request_handler=handle, **settings(int(workers))).run([start_url])


asyncio.run(main(*sys.argv[1:]))
