"""Finds the seeds' sitemaps, and admits their entries as links of the seed."""

from collections.abc import Iterable

from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.judge import RulesCache
from pipecrawl.crawler.records import Records
from pipecrawl.model.parsed import SitemapEntries
from pipecrawl.model.reasons import Cause, Reason
from pipecrawl.model.states import Kind, Role, State
from pipecrawl.model.tasks import Task
from pipecrawl.model.text import counted
from pipecrawl.model.visit import Visit
from pipecrawl.model.wording import because
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.hosts import Origin
from pipecrawl.web.urls import normalize

DEEPEST_INDEX = 5
_ENTRIES_APART = 2**24
"""Each sitemap numbers its entries from its own multiple of this, so they sort after the seed's own links."""
_SUFFIXES = (".xml", ".gz", ".txt")
_READ = (Reason.SITEMAP_READ, Reason.SITEMAP_INCOMPLETE)


def cause_of(sitemap: SitemapEntries) -> Cause:
    """`diff` takes SITEMAP_READ as proof that nothing else is listed."""
    reason = Reason.SITEMAP_INCOMPLETE if sitemap.problem else Reason.SITEMAP_READ
    urls, sitemaps = counted(len(sitemap.pages), "URL"), counted(len(sitemap.sitemaps), "sitemap")
    return because(reason, urls=urls, sitemaps=sitemaps, problem=sitemap.problem)


class Sitemaps:
    def __init__(self, settings: Settings, rules: RulesCache, records: Records, graph: LinkGraph) -> None:
        self._settings, self._rules, self._records, self._graph = settings, rules, records, graph
        self._sought: set[Origin] = set()

    def seek(self, seed: Visit, origin: Origin) -> None:
        """Queues an origin's sitemaps, once a seed there has its outcome."""
        settings = self._settings
        if settings.sitemaps and settings.max_hops != 0 and origin.has_rules and origin not in self._sought:
            self._sought.add(origin)
            named = self._rules.get(origin.id).sitemaps or ["/sitemap.xml"]
            targets = (normalize(each, f"{origin.text}/", settings.strip_param) for each in named)
            self._queue(filter(None, targets), seed.url_id, depth=0)

    def admit(self, visit: Visit, sitemap: SitemapEntries) -> None:
        assert visit.sitemap_of
        links = [(url, spelling, Kind.SITEMAP.value, "", "") for url, spelling in sitemap.pages]
        seed = self._records.visit(visit.sitemap_of)
        self._graph.admit_links(seed, links, position=(visit.found + 1) * _ENTRIES_APART)
        depth = visit.hops + 1 if visit.role is Role.SITEMAP else 1
        if depth <= DEEPEST_INDEX:
            self._queue(sitemap.sitemaps, visit.sitemap_of, depth)

    def follow_redirect(self, visit: Visit) -> None:
        """If a sitemap has just redirected, its target is a sitemap too."""
        if visit.sitemap_of:
            self._claim(self._moved_to(visit), visit.sitemap_of)

    def read_from_cache(self, visit: Visit) -> None:
        """A sitemap that was crawled as a page, such as a seed, is read from the cache and not requested again."""
        if visit.sitemap_of and visit.state is State.CRAWLED and visit.task is None and visit.reason not in _READ:
            self._graph.settle(visit, visit.verdict._replace(task=Task.CACHED_SITEMAP))

    def _queue(self, targets: Iterable[tuple[str, str]], seed_id: int, depth: int) -> None:
        for url, spelling in targets:
            self._claim(self._graph.admit(url, spelling, Role.SITEMAP, depth, None, sitemap_of=seed_id), seed_id)

    def _claim(self, visit: Visit | None, seed_id: int) -> None:
        """Makes a sitemap of a URL that was found in some other way first."""
        while visit and visit.sitemap_of is None:
            visit.sitemap_of = seed_id
            self._graph.reconsider(visit)
            self.read_from_cache(visit)
            visit = self._moved_to(visit)

    def _moved_to(self, sitemap: Visit) -> Visit | None:
        """Its redirect's target, unless that looks like a page: many sites redirect whatever they lack to one."""
        if sitemap.redirect_id is None:
            return None
        end = self._records.visit(sitemap.redirect_id)
        return end if end.role is not Role.PAGE or end.url.partition("?")[0].lower().endswith(_SUFFIXES) else None
