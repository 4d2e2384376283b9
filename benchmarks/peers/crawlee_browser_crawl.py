"""A tuned Crawlee crawl of the handbook in a browser, which writes `pages.jsonl`.

Arguments: `playwright` or `adaptive`, the pages at once, the browser's program, and more flags for it.

What is tuned, on two cores:

- It waits only until the article is there, and takes the text and the links in that same call.
- All tabs share one renderer process. Eight tabs did at least as well as 1, 2, 4 or 16.
- The browser gets the flags by which pipecrawl makes its own faster.
- A setting of the browser turns images off, since routing requests would turn its cache off. The site has no
  fonts or media.
- One browser, and so one cache, lasts for the whole crawl. There are no fingerprints or sessions, and
  storage is in memory.
- The adaptive crawler is told that a page without an article needs the browser, so that a wrong guess loses no text.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from crawlee import ConcurrencySettings, crawlers
from crawlee.browsers import BrowserPool, PlaywrightBrowserPlugin
from crawlee.http_clients import ImpitHttpClient
from crawlee.storage_clients import MemoryStorageClient

_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run")
_FAST = ("--blink-settings=imagesEnabled=false", "--renderer-process-limit=1", "--disable-site-isolation-trials")
_READ_WHEN_READY = """() => new Promise(resolve => {
    const read = () => {
        const article = document.querySelector("article");
        if (article) resolve([article.textContent, Array.from(document.links, link => link.href)]);
    };
    new MutationObserver(read).observe(document, {childList: true, subtree: true});
    read();
})"""


def _browsers(program: str, flags: list[str], host: str) -> Any:
    fence = ("--no-proxy-server", f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}")
    arguments = [*_QUIET, *_FAST, *flags, *fence]
    # The sandbox cannot start as root. pipecrawl follows the same rule.
    options = {"executable_path": program, "chromium_sandbox": os.geteuid() != 0, "args": arguments}
    plugin = PlaywrightBrowserPlugin(browser_launch_options=options)
    return BrowserPool([plugin], retire_browser_after_page_count=sys.maxsize)


def _has_text(result: Any) -> bool:
    return all(call["data"]["text"] for call in result.push_data_calls)


async def _read(context: Any) -> tuple[str, list[str]]:
    try:
        page = context.page
    except RuntimeError:  # The adaptive crawler is trying this page without the browser.
        root = context.parsed_content.root
        return str(root.xpath("string(//article)")), [
            urljoin(context.request.url, href) for href in root.xpath("//a/@href")
        ]
    text, links = await page.evaluate(_READ_WHEN_READY)
    return text, links


async def main(kind: str, at_once: int, program: str, flags: list[str]) -> None:
    seed = Path("seeds.dat").read_text().strip()
    begun = set()

    async def handle(context: Any) -> None:
        begun.add(context.request.url)
        text, links = await _read(context)
        await context.push_data({"url": context.request.url, "text": text})
        # Links that were merely seen stay in, since the adaptive crawler throws some results away.
        if new := [link for link in dict.fromkeys(links) if link.startswith(seed) and link not in begun]:
            await context.add_requests(new)

    browser = {
        "browser_pool": _browsers(program, flags, urlsplit(seed).hostname or ""),
        "goto_options": {"wait_until": "domcontentloaded"},
    }
    common = {
        "request_handler": handle,
        "http_client": ImpitHttpClient(),
        "storage_client": MemoryStorageClient(),
        "concurrency_settings": ConcurrencySettings(at_once, at_once, desired_concurrency=at_once),
        "respect_robots_txt_file": True,
        "use_session_pool": False,
        "retry_on_blocked": False,
        "configure_logging": False,
    }
    if kind == "adaptive":
        crawler = crawlers.AdaptivePlaywrightCrawler.with_parsel_static_parser(
            result_checker=_has_text, playwright_crawler_specific_kwargs=browser, **common
        )
    else:
        crawler = crawlers.PlaywrightCrawler(**browser, **common)
    await crawler.run([seed])
    Path("pages.jsonl").write_text("".join(f"{json.dumps(item)}\n" for item in (await crawler.get_data()).items))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), sys.argv[3], sys.argv[4:]))
