"""Applying a new or changed plan to all that the crawl knows. One transaction, so a kill just has it done again."""

from pipecrawl.crawler.graph import Admission
from pipecrawl.crawler.handlers.robots import RobotsReader
from pipecrawl.model.states import Kind, Role
from pipecrawl.model.visit import FIRST
from pipecrawl.options.plan import Plan
from pipecrawl.store import crawls, reopen
from pipecrawl.web.urls import normalize


def apply_plan(plan: Plan, admission: Admission, robots: RobotsReader) -> None:
    ledger, settings = admission.ledger, plan.settings
    db, crawl_id = ledger.db, ledger.crawl_id
    robots.reread_delays()
    admission.sweep_soon(admission.atlas.origins.values())
    admission.catch_up()
    ledger.flush()
    for source_id, target_id in [] if settings.obey_nofollow else reopen.follow_all_links(db, crawl_id):
        source = ledger.visit(source_id)
        admission.reach(ledger.visit(target_id), Role.PAGE, source.hops + 1, source)
        ledger.trim()
    for source_id, target_id in reopen.redirects(db, crawl_id):
        source = ledger.visit(source_id)
        admission.reach(ledger.visit(target_id), admission.role_behind(source), source.hops, source)
        ledger.trim()
    if settings.check_links:
        _find_assets(admission)
    for target in filter(None, (normalize(seed, strip=settings.strip_param) for seed in plan.seeds)):
        seed = admission.admit(target.url, target.spelling, Role.PAGE, 0, None)
        seed.weight, seed.via_id = FIRST, None
        for member in ledger.chain(seed):
            admission.settle(member, member.verdict)
        ledger.trim()
    crawls.change(db, crawl_id, unjudged=False)


def _find_assets(admission: Admission) -> None:
    """Pages that were crawled without --check-links are searched again, from the cache."""
    ledger, settings = admission.ledger, admission.settings
    for url_id, file, content_type in reopen.pages_without_assets(ledger.db, ledger.crawl_id):
        from pipecrawl.extract import scan
        from pipecrawl.web import media  # Storage needs the parser for nothing else.

        path, page = ledger.db.folder / file, ledger.visit(url_id)
        body = path.read_bytes() if path.exists() else b""
        if media.is_html(content_type, body):
            found = scan.scan(
                body, page.spelling, content_type, soup=False, assets=True, strip=settings.strip_param, robot=""
            )
            admission.admit_links(page, [link for link in found.links if link.kind == Kind.ASSET])
        ledger.trim()
