"""Fetches a click log's URLs with Scrapy, under termsift's limits, and saves the text that trafilatura finds."""

import csv
import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess

LIMITS = {
    "CONCURRENT_REQUESTS": 256,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "DOWNLOAD_DELAY_JITTER": 0,
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_TIMEOUT": 20,
    "DOWNLOAD_MAXSIZE": 10 << 20,
    "REDIRECT_MAX_TIMES": 8,
    "RETRY_TIMES": 2,
    "COOKIES_ENABLED": False,
    "HTTPPROXY_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_LEVEL": "ERROR",
}


class Pages(scrapy.Spider):  # type: ignore[misc, unused-ignore]
    name = "pages"

    async def start(self) -> AsyncIterator[Any]:
        for url in self.start_urls:
            yield scrapy.Request(url)

    def parse(self, response: Any, **_: Any) -> Iterator[dict[str, str]]:
        if text := trafilatura.extract(response.text):
            yield {"url": response.url, "text": text}


def main(log: str, output: str, delay_ms: str) -> None:
    with open(log, encoding="utf-8") as file:
        urls = [row["url"] for row in csv.DictReader(file, delimiter="\t")]
    feeds = {output: {"format": "jsonlines", "encoding": "utf-8"}}
    process = CrawlerProcess({**LIMITS, "DOWNLOAD_DELAY": int(delay_ms) / 1000, "FEEDS": feeds})
    process.crawl(Pages, start_urls=urls)
    process.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
