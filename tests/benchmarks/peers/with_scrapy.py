"""Crawl with Scrapy. Arguments: URL WORKERS IGNORED_EXTENSIONS [scrape]."""

import logging
import sys

import scrapy
from fields import print_fields
from frontier import Frontier
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse

start_url, workers, ignored, *scrape = sys.argv[1:]
frontier = Frontier(start_url, ignored)
logging.disable()  # LOG_ENABLED alone still builds a record for each page


class Spider(scrapy.Spider):
    name = "bench"

    async def start(self):
        yield scrapy.Request(start_url, dont_filter=True)

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            if scrape:
                print_fields(response.url, response.selector.root)
            # Straight from lxml, which spares a Selector for each link.
            hrefs = response.selector.root.xpath("//a/@href", smart_strings=False)
            for url in frontier.new_urls(response.url, hrefs):
                yield scrapy.Request(url, dont_filter=True)


process = AsyncCrawlerProcess(
    {
        "CONCURRENT_REQUESTS": int(workers),
        "CONCURRENT_REQUESTS_PER_DOMAIN": int(workers),
        "DOWNLOAD_DELAY": 0,
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",  # there is one host
        "COOKIES_ENABLED": False,  # a cookie could set off a download of the suffix list
        "LOG_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "RETRY_ENABLED": False,
        "ROBOTSTXT_OBEY": False,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Spider)
process.start()
