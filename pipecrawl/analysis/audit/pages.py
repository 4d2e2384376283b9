"""What a page lacks, and what makes it slow or hard to read for a robot."""

from collections.abc import Iterator

from pipecrawl.analysis.audit.site import Site
from pipecrawl.model.checks import LARGE_BYTES, SLOW_SECONDS, Check, Finding
from pipecrawl.model.states import Kind
from pipecrawl.store import links


def check(site: Site) -> Iterator[Finding]:
    framed = links.only_of_kind(site.db, site.crawl_id, Kind.FRAME).difference(site.seeds)
    for page in site.audited:
        if page.unseen:
            yield Finding(Check.NEEDS_JAVASCRIPT, page.url, page.unseen)
        if page.url in framed:
            continue  # Visitors see the title of the page around it.
        if page.is_real and not page.body.page.title:
            yield Finding(Check.MISSING_TITLE, page.url, "it has no title, or an empty one")
        if page.is_indexable and not page.facts.description:
            yield Finding(Check.MISSING_DESCRIPTION, page.url, "it has no description meta tag, or an empty one")
    for seconds, url in sorted(((page.seconds or 0, page.url) for page in site.audited), reverse=True):
        if seconds > SLOW_SECONDS:
            yield Finding(Check.SLOW_PAGE, url, f"it took {seconds:,.1f} s")
    for size, url in sorted(((page.body.size, page.url) for page in site.audited), reverse=True):
        if size > LARGE_BYTES:
            yield Finding(Check.LARGE_PAGE, url, f"its HTML is {size / 2**20:,.1f} MB")
