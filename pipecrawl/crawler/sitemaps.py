"""Finding the seeds' sitemaps, and admitting their entries as one hop from the seed."""

from collections.abc import Iterable

from pipecrawl.crawler.graph import Admission
from pipecrawl.model.events import Note
from pipecrawl.model.parsed import FoundLink, Sitemap
from pipecrawl.model.states import Kind, Role, State
from pipecrawl.model.visit import NO_SITEMAP, Verdict, Visit
from pipecrawl.pipeline.child import Child
from pipecrawl.schedule.hosts import Origin
from pipecrawl.store import cache
from pipecrawl.web import sitemaps
from pipecrawl.web.urls import Target, normalize

DEEPEST_INDEX = 5
_ENTRIES_APART = 2**24
_SUFFIXES = (".xml", ".gz", ".txt")


class SitemapReader:
    def __init__(self, admission: Admission, child: Child) -> None:
        self._admission, self._child, self._settings = admission, child, admission.settings
        self._sought: set[Origin] = set()

    def seek(self, visit: Visit) -> None:
        """Queues an origin's sitemaps once a seed there has given its final answer."""
        if not self._settings.sitemaps or self._settings.max_hops == 0:
            return
        origin = self._admission.atlas.origins[visit.origin_id]
        if not origin.has_rules or origin in self._sought:
            return
        self._sought.add(origin)
        named = self._admission.atlas.rules(origin).sitemaps or ["/sitemap.xml"]
        self._queue(named, f"{origin.text}/", visit.url_id, depth=0)

    def record(self, visit: Visit, sitemap: Sitemap) -> None:
        self._admission.settle(visit, Verdict(State.EXCLUDED, sitemaps.describe(sitemap)))
        if sitemap.problem:
            self._child.tell(Note(f"The sitemap {visit.url} cannot be read whole: {sitemap.problem}.", warning=True))
        self._admit(visit, sitemap)
        if sitemap.is_unreadable:
            visit.sitemap_of = NO_SITEMAP  # It may be a page after all.
            self._admission.reconsider(visit)

    def follow(self, visit: Visit) -> None:
        """For a URL that has just redirected."""
        if visit.sitemap_of:
            self._claim(self._moved_to(visit), visit.sitemap_of)

    def read_cached(self, visit: Visit) -> None:
        """For a sitemap that was crawled as a page first, such as a seed: no URL is requested twice."""
        file = self._child.folder / cache.cache_file(visit.url)
        if file.exists():
            sitemap = sitemaps.parse(file.read_bytes())
            if not sitemap.is_unreadable:  # Otherwise it is just a page.
                self._admission.settle(visit, Verdict(State.CRAWLED, sitemaps.describe(sitemap)))
            self._admit(visit, sitemap)

    def _admit(self, visit: Visit, sitemap: Sitemap) -> None:
        assert visit.sitemap_of
        links = [FoundLink(*target, Kind.SITEMAP.value, "", "") for target in self._targets(sitemap.urls, visit.url)]
        seed = self._admission.ledger.visit(visit.sitemap_of)
        self._admission.admit_links(seed, links, position=(visit.found + 1) * _ENTRIES_APART)
        depth = visit.hops + 1 if visit.role is Role.SITEMAP else 1
        if depth <= DEEPEST_INDEX:
            self._queue(sitemap.sitemaps, visit.url, visit.sitemap_of, depth)

    def _queue(self, references: Iterable[str], base: str, seed_id: int, depth: int) -> None:
        for target in self._targets(references, base):
            self._claim(self._admission.admit(*target, Role.SITEMAP, depth, None, sitemap_of=seed_id), seed_id)

    def _claim(self, visit: Visit | None, seed_id: int) -> None:
        """Makes a sitemap of a URL that was found in some other way first."""
        while visit and visit.sitemap_of is None:
            visit.sitemap_of = seed_id
            self._admission.reconsider(visit)
            if visit.state is State.CRAWLED:
                self.read_cached(visit)
            visit = self._moved_to(visit)

    def _moved_to(self, sitemap: Visit) -> Visit | None:
        """Its redirect's target, unless that looks like a page: many sites send whatever they lack to one."""
        if sitemap.redirect_id is None:
            return None
        end = self._admission.ledger.visit(sitemap.redirect_id)
        return end if end.role is not Role.PAGE or end.url.partition("?")[0].lower().endswith(_SUFFIXES) else None

    def _targets(self, references: Iterable[str], base: str) -> list[Target]:
        return list(filter(None, (normalize(each, base, self._settings.strip_param) for each in references)))
