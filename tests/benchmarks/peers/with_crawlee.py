"""Crawl with Crawlee's ParselCrawler. Arguments: URL WORKERS IGNORED_EXTENSIONS [scrape]."""

import asyncio
import sys

from crawlee.crawlers import ParselCrawler
from crawlee_settings import settings
from fields import print_fields
from frontier import Frontier


async def main(start_url, workers, ignored, scrape=""):
    frontier = Frontier(start_url, ignored)

    async def handle(context):
        if "text/html" in context.http_response.headers.get("content-type", ""):
            if scrape:
                print_fields(context.request.loaded_url, context.selector.root)
            # Straight from lxml, which spares a Selector for each link.
            hrefs = context.selector.root.xpath("//a/@href", smart_strings=False)
            if urls := frontier.new_urls(context.request.loaded_url, hrefs):
                await context.add_requests(urls)

    await ParselCrawler(request_handler=handle, **settings(int(workers))).run([start_url])


asyncio.run(main(*sys.argv[1:]))
