"""The other versions that a page names for search engines: its canonical URL, and those in other languages."""

from collections.abc import Iterator
from typing import NamedTuple

from turbohtml import Document

from pipecrawl.extract.pointers import link_entries
from pipecrawl.web import urls


class Version(NamedTuple):
    address: str
    """Absolute, unless it is malformed."""
    hreflang: str | None
    """None for a canonical URL."""


def named_by(document: Document, url: str, base: str, link_header: str | None) -> Iterator[Version]:
    in_page = [(link.attr("href") or "", base, link.attr) for link in document.select("link[rel][href]")]
    in_header = [(reference, url, parameters.get) for reference, parameters in link_entries(link_header or "")]
    for reference, against, attribute in in_page + in_header:
        rel, code = (attribute("rel") or "").lower().split(), attribute("hreflang")
        # A feed's hreflang tells its language, and offers no version of the page.
        is_translation = "alternate" in rel and code is not None and "xml" not in (attribute("type") or "")
        if is_translation or "canonical" in rel:
            encoded = urls.with_query_in(document.encoding or "UTF-8", reference)
            yield Version(urls.join(encoded, against) or reference.strip(), code if is_translation else None)
