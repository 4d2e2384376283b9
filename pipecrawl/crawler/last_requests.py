"""The requests that wait for the end of a crawl, since until then a link may still make their URLs pages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.records import Records
from pipecrawl.model.states import Role
from pipecrawl.model.visit import LEFT_OVER
from pipecrawl.options.settings import Settings
from pipecrawl.store.reader import CrawlReader
from pipecrawl.web.urls import normalize


@dataclass
class LastRequests:
    settings: Settings
    reader: CrawlReader
    records: Records
    graph: LinkGraph
    find_orphans: Callable[[], Iterable[str]]
    """Gives the pages of earlier crawls that are to be checked."""
    has_begun: bool = False

    def are_due(self) -> bool:
        """A style sheet among the last requests may lead to more."""
        return not self.has_begun or bool(self.settings.assets and self.reader.left_over_assets())

    def admit(self) -> Iterator[None]:
        """It yields after each URL, so that the caller can drop visits from memory."""
        left_over = self.reader.left_over_assets() if self.settings.assets else ()
        if not self.has_begun:
            self.has_begun = True
            for url in self.find_orphans():
                self.graph.admit(url, url, Role.ORPHAN, 1, None)
                yield
            for target in map(normalize, self.reader.named_versions() if self.settings.check_links else ()):
                if target and target.url not in self.records.look_up([target.url]):
                    self.graph.admit(*target, Role.VERSION, 1, None)
                yield
        for url_id in left_over:
            self.graph.mark_asset(self.records.visit(url_id), LEFT_OVER)
            yield
