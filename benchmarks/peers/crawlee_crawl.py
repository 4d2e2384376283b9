"""A tuned Crawlee crawl of seeds.dat. Argument: requests in all; it has no limit for one host."""

import asyncio
import sys
from typing import Any

from crawlee import ConcurrencySettings, Request
from crawlee.crawlers import HttpCrawler
from crawlee.storage_clients import MemoryStorageClient
from parsel import Selector

from benchmarks.peers.site import Site


def _requests(urls: list[str]) -> list[Any]:
    # Its own key ignores letter case, and so would lose pages.
    return [Request.from_url(url, unique_key=url) for url in urls]


async def main(in_all: int) -> None:
    site = Site()

    async def handle(context: Any) -> None:
        url, response = context.request.loaded_url, context.http_response
        if response.status_code != 200:
            return
        body = await response.read()
        site.save(url, body)
        if "html" in response.headers.get("content-type", ""):
            # Not `enqueue_links`, which is slower and can download the public suffix list.
            links = site.new_links(url, Selector(body=body, type="html").root)
            if links:
                await context.add_requests(_requests(links))

    crawler = HttpCrawler(
        request_handler=handle,
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(in_all, in_all, desired_concurrency=in_all),
        respect_robots_txt_file=True,
        use_session_pool=False,
        retry_on_blocked=False,
        ignore_http_error_status_codes=[404],  # Spares it a logged traceback for each broken link.
        configure_logging=False,
    )
    await crawler.run(_requests(site.seeds))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1])))
