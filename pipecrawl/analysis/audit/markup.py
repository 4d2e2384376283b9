"""Mistakes that show in a page's own markup: malformed links, mixed content and images without alt text."""

from collections.abc import Iterator

from pipecrawl.analysis.audit.site import Site
from pipecrawl.model.checks import Check, Finding
from pipecrawl.model.states import Kind
from pipecrawl.store import links
from pipecrawl.web import urls

_LOADED = (Kind.ASSET, Kind.FRAME)


def check(site: Site) -> Iterator[Finding]:
    for page in site.audited:
        must_be_secure = page.url.startswith("https:") and not page.facts.upgrades_requests
        for each in site.references(page):
            if each.is_malformed:
                detail = "its http:// or https:// is mistyped" if urls.join(each.address, page.url) else "it is no URL"
                yield Finding(Check.MALFORMED_LINK, each.address, detail, page.url, fragments=each.fragments)
            elif must_be_secure and each.url and each.kind in _LOADED and (detail := _insecure(site, each.url)):
                yield Finding(Check.MIXED_CONTENT, each.address, detail, page.url, fragments=each.fragments)
        for image in page.facts.images_without_alt:
            yield Finding(Check.MISSING_ALT, image, "the image has no alt attribute", page.url)
    yield from _in_style_sheets(site)


def _in_style_sheets(site: Site) -> Iterator[Finding]:
    for sheet, embedder in links.style_sheets(site.db, site.crawl_id):
        page = site.html.get(embedder)
        if page and site.is_own(embedder) and embedder.startswith("https:") and not page.facts.upgrades_requests:
            for url in links.assets_of(site.db, site.crawl_id, sheet) if sheet.startswith("https:") else ():
                if detail := _insecure(site, url):
                    yield Finding(Check.MIXED_CONTENT, url, detail, sheet)


def _insecure(site: Site, url: str) -> str:
    step = next((each for each in site.chain(url) if each.startswith("http:")), None)
    return "" if step is None else "it is embedded over http" if step == url else f"it redirects to {step}"
