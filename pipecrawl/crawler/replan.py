"""Applies a new or changed plan to the URLs that the crawl already knows, and admits its seeds."""

from collections.abc import Iterable, Iterator, Sequence

from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.records import Records
from pipecrawl.model.states import Role
from pipecrawl.model.tasks import Task
from pipecrawl.model.visit import FIRST
from pipecrawl.options.plan import Plan
from pipecrawl.store.reader import CrawlReader
from pipecrawl.web.urls import normalize


def replan(
    plan: Plan, released: Iterable[Sequence[int]], reader: CrawlReader, records: Records, graph: LinkGraph
) -> Iterator[None]:
    """`released` holds the source and target of each link that --obey-nofollow no longer holds back.

    It yields after each URL, when it holds no visit, so that the engine can have rows written in between.
    """
    settings = plan.settings
    for source_id, target_id in released:
        source = records.visit(source_id)
        graph.reach(records.visit(target_id), Role.PAGE, source.hops + 1, source)
        yield
    for source_id, target_id in reader.redirects():
        source = records.visit(source_id)
        graph.reach(records.visit(target_id), graph.role_behind(source), source.hops, source)
        yield
    for url_id in reader.pages_without_assets() if settings.finds_assets else []:
        page = records.visit(url_id)
        graph.settle(page, page.verdict._replace(task=Task.CACHED_ASSETS))
        yield
    for target in filter(None, (normalize(seed, strip=settings.strip_param, routes=True) for seed in plan.seeds)):
        seed = graph.admit(*target, Role.PAGE, 0, None)
        seed.weight, seed.via_id = FIRST, None
        for member in records.chain(seed):
            graph.settle(member, member.verdict)
        yield
