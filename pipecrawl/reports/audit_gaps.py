"""What an audit could not check, each with the next step."""

from collections.abc import Iterator

from pipecrawl.analysis.audit.site import Site
from pipecrawl.analysis.audit.sitemaps import can_tell_orphans
from pipecrawl.model.advice import OF_MISSING_TEXT
from pipecrawl.model.states import State
from pipecrawl.model.text import counted
from pipecrawl.reports.commands import stored_advice, suggest
from pipecrawl.reports.shortfall import beyond_hop_limit
from pipecrawl.reports.status import count_states
from pipecrawl.reports.summary import missed_sitemaps
from pipecrawl.store import crawls, sitemaps


def gaps(site: Site) -> Iterator[str]:
    """Call it after the checks have run, since they note what they could not read."""
    db, crawl_id, settings = site.db, site.crawl_id, site.settings
    if not settings.check_links:
        what = "Outside links" if settings.assets else "Outside links, images, scripts and styles"
        yield suggest(db, crawl_id, f"{what} were not checked. To check them", "resume", "--check-links")
    if not settings.sitemaps:
        yield suggest(db, crawl_id, "Sitemaps and orphan pages were not checked. To check them", "resume", "--sitemaps")
    else:
        yield from missed_sitemaps([each for each in sitemaps.of_crawl(db, crawl_id) if each.wanted])
        if not can_tell_orphans(site):
            yield "Orphan pages were not sought, because the crawl has not read all the site's links."
    if beyond := beyond_hop_limit(db, crawl_id):
        yield beyond
    if skipped := count_states(db, crawl_id, State.EXCLUDED).get(State.EXCLUDED):
        lead = f"Filters or trap rules left out {counted(skipped, 'URL')}. For the rule"
        yield suggest(db, crawl_id, lead, "why", "URL")
    if outside := len(site.html) - len(site.audited):
        yield f"The audit leaves out {counted(outside, 'page')} on other hosts. To include a host, give it a seed."
    if site.unread_versions:
        yield (
            f"The crawl has not read {counted(len(site.unread_versions), 'canonical or hreflang URL')}, such as "
            f"{min(site.unread_versions)}. To check one in full, give it as a seed."
        )
    if site.unread:
        yield f"Only the links of {counted(len(site.unread), 'page')} were checked. {site.unread[0]} Crawl again."
    if "assets" not in crawls.settings_of(crawls.find(db, crawl_id)):
        yield "An older pipecrawl made this crawl. It neither timed pages nor read style sheets, so crawl again."
    yield from stored_advice(db, crawl_id, *OF_MISSING_TEXT)
