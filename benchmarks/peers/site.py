"""The part of a crawl that Scrapy and Crawlee leave to their user: finding links and saving pages."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from lxml import etree

# Straight on lxml's tree, since a Selector object for each link costs more than finding it.
_HREFS = etree.XPath("descendant::a/@href | descendant::area/@href", smart_strings=False)


class Site:
    def __init__(self) -> None:
        self.seeds = Path("seeds.dat").read_text().split()
        self._origins = {urlsplit(seed)[:2] for seed in self.seeds}
        self._seen = set(self.seeds)
        self._resolved: set[tuple[str, str]] = set()
        self._folder = Path("pages")
        self._folder.mkdir()

    def save(self, url: str, body: bytes) -> None:
        (self._folder / hashlib.md5(url.encode()).hexdigest()).write_bytes(body)

    def new_links(self, url: str, root: Any) -> list[str]:
        """Only to the seeds' origins. Fragments and repeats go before the costly joining of URLs."""
        directory, found = urljoin(url, "."), []
        for href in dict.fromkeys(href.partition("#")[0].strip() for href in _HREFS(root)):
            key = (url if href.startswith("?") else directory, href)
            if not href or key in self._resolved:
                continue
            self._resolved.add(key)
            try:
                link = urljoin(url, href.replace("\\", "/"))  # As a browser reads a backslash.
            except ValueError:
                continue
            if link not in self._seen and urlsplit(link)[:2] in self._origins:
                self._seen.add(link)
                found.append(link)
        return found
