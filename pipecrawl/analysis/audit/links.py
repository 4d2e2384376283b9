"""Links that lead to no page, that may lead to none, or that take a long way round."""

from collections import defaultdict
from collections.abc import Iterator

from pipecrawl.analysis.audit import targets
from pipecrawl.analysis.audit.site import Site
from pipecrawl.analysis.audit.targets import Fault
from pipecrawl.extract.references import Reference
from pipecrawl.model.checks import Check, Finding
from pipecrawl.store import links


def check(site: Site) -> Iterator[Finding]:
    soft = [url for url, page in site.html.items() if page.facts.not_found]
    suspects = sorted({*site.troubles, *site.redirects, *soft})
    faults = {url: fault for url in suspects if (fault := targets.of_link(site, url) or _long_way(site, url))}
    for seed in filter(faults.__contains__, site.seeds):
        if faults[seed].check is not Check.REDIRECT_CHAIN:
            yield Finding(faults[seed].check, seed, faults[seed].detail)
    written = _as_written(site, faults)
    sheets = {sheet for sheet, page in links.style_sheets(site.db, site.crawl_id) if site.is_own(page)}
    # The crawl's own links decide, so that one in a header or in a page whose copy is lost is not missed.
    for url, source, text in links.pointing_at(site.db, site.crawl_id, faults):
        if site.is_own(source) or source in sheets:
            check, detail = faults[url]
            for each in written.get((source, url), [Reference(url, url, False, "", [""])]):
                if not each.is_malformed:  # Another check tells that.
                    yield Finding(check, each.address, detail, source, text, each.fragments)


def _long_way(site: Site, url: str) -> Fault | None:
    chain = site.chain(url)
    if len(chain) < 3 or any(site.redirects[each].is_gate for each in chain[:-1]):
        return None
    return Fault(Check.REDIRECT_CHAIN, f"{len(chain) - 1} redirects lead to {chain[-1]}")


def _as_written(site: Site, faults: dict[str, Fault]) -> dict[tuple[str, str], list[Reference]]:
    """By page and URL, the page's references to the URL. Only those that do not simply name it are kept."""
    found: dict[tuple[str, str], list[Reference]] = {}
    sources = {source for _, source, _ in links.pointing_at(site.db, site.crawl_id, faults)}
    for page in (page for page in site.audited if page.url in sources):
        to_faults: dict[str, list[Reference]] = defaultdict(list)
        for each in site.references(page):
            if each.url in faults:
                to_faults[each.url].append(each)
        for url, written in to_faults.items():
            if any(each.is_malformed or each.addresses != [url] for each in written):
                found[page.url, url] = written
    return found
