"""A tuned Scrapy crawl of seeds.dat. Arguments: requests in all, requests to one host, delay."""

import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import HtmlResponse

from benchmarks.peers.site import Site


class WholeSites(Spider):
    name = "whole-sites"

    async def start(self) -> AsyncIterator[Any]:
        self._site = Site()
        for seed in self._site.seeds:
            yield Request(seed, dont_filter=True)

    def parse(self, response: Any, **_: Any) -> Iterator[Any]:
        self._site.save(response.url, response.body)
        if isinstance(response, HtmlResponse):
            for link in self._site.new_links(response.url, response.selector.root):
                yield Request(link, dont_filter=True)  # Known to be new, so it needs no fingerprint.


def main(in_all: int, per_host: int, delay: float) -> None:
    settings = {
        "CONCURRENT_REQUESTS": in_all,
        "CONCURRENT_REQUESTS_PER_DOMAIN": per_host,
        "DOWNLOAD_DELAY": delay,
        "DOWNLOAD_DELAY_JITTER": 0,
        "ROBOTSTXT_OBEY": True,
        "LOG_LEVEL": "ERROR",
        # Cookies would also have it download the public suffix list, and a meta refresh could lead off the site.
        "COOKIES_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "MEMUSAGE_ENABLED": False,
        "REFERER_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }
    process = AsyncCrawlerProcess(settings)
    process.crawl(WholeSites)
    process.start()


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]))
