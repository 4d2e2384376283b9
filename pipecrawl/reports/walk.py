"""The breadth-first walk that gives each URL its one place in the tree, for the report and for the console.

The places depend on the seeds, links and redirects alone, never on ids or on the order of fetching.
A line is known by the id of the URL that begins it. The walk holds only numbers, and goes a step at a time.
"""

import json
from array import array
from collections import deque
from collections.abc import Iterable, Sequence

from pipecrawl.core.states import Kind, Role
from pipecrawl.reports.basics import chain_from, redirects_of, seeds_of, select
from pipecrawl.store import crawls
from pipecrawl.store.database import Database

MARGIN = 0
"""The parent of the seeds. No URL has this id."""
_LINES_A_STEP = 100

_SEEDS = """
SELECT u.id FROM json_each(?) j CROSS JOIN url u ON u.text = j.value
CROSS JOIN visit v ON v.crawl_id = ? AND v.url_id = u.id WHERE v.role < ? ORDER BY j.key
"""
# One row a source instead of one a link, which is several times faster.
_LINKS = """
SELECT source_id, json_group_array(position), json_group_array(target_id) FROM link
WHERE crawl_id = ? AND source_id IN (SELECT value FROM json_each(?)) AND kind != ? GROUP BY source_id
"""


class Walk:
    """For one thread at a time. Each step may use another connection."""

    def __init__(self, db: Database, crawl_id: int, repeats: bool = False) -> None:
        self.crawl_id, self._repeats, self._redirects = crawl_id, repeats, redirects_of(db, crawl_id)
        self.beneath: dict[int, Sequence[int]] = {}
        """The lines under each line that has any. With `repeats`, one that stands elsewhere is a negative id."""
        self._queue: deque[int] = deque()
        self._sources: dict[int, list[int]] = {}
        """For each chain in the queue: the members whose links it takes."""
        # Flags by id, since sets of a million numbers would take more memory than all the rest.
        self._has_links, self._placed, self._waiting = bytearray(), bytearray(), bytearray()
        self.make_room(db)
        seed_urls = json.dumps(seeds_of(crawls.find(db, crawl_id)))
        seeds = [url_id for (url_id,) in select(db, _SEEDS, seed_urls, crawl_id, Role.SITEMAP)]
        pages = db.run("SELECT json_group_array(url_id) FROM page WHERE crawl_id = ?", (crawl_id,)).scalar_one()
        # Links come from pages, but a sitemap's entries hang under a seed even if that is none.
        for url_id in json.loads(pages) + [member for seed in seeds for member in self.chain(seed)]:
            self._has_links[url_id] = True
        self._place(MARGIN, seeds)

    @property
    def finished(self) -> bool:
        return not self._queue

    def knows_beneath(self, line: int) -> bool:
        return line == MARGIN or self.finished or bool(self._placed[line] and not self._waiting[line])

    def chain(self, line: int) -> list[int]:
        return chain_from(line, self._redirects.get) if line in self._redirects else [line]

    def loops(self, chain: list[int]) -> bool:
        return chain[-1] in self._redirects

    def make_room(self, db: Database) -> None:
        """Call it with each new connection: a running crawl will have added URLs."""
        size = 1 + (db.run("SELECT max(id) FROM url").scalar() or 0)
        for flags in (self._has_links, self._placed, self._waiting):
            flags.extend(bytes(max(size - len(flags), 0)))

    def step(self, db: Database) -> None:
        """Places the links of the next few lines."""
        lines = [self._queue[index] for index in range(min(_LINES_A_STEP, len(self._queue)))]
        sources = json.dumps([source for line in lines for source in self._sources.get(line, (line,))])
        links = {source: columns for source, *columns in select(db, _LINKS, self.crawl_id, sources, Kind.ASSET)}
        for line in lines:
            self._waiting[self._queue.popleft()] = False
            targets: list[int] = []
            for source in self._sources.pop(line, (line,)):
                pairs: Iterable[tuple[int, int]] = zip(*map(json.loads, links.get(source, ())), strict=True)
                if not self._repeats:  # Most links are repeats, and need no sorting then.
                    pairs = [pair for pair in pairs if not self._placed[pair[1]]]
                targets += dict.fromkeys([target for _, target in sorted(pairs)])
            self._place(line, targets)

    def _place(self, parent: int, targets: Iterable[int]) -> None:
        placed, children = self._placed, array("q")
        for target in targets:
            if placed[target]:
                if self._repeats:
                    children.append(-target)
                continue
            children.append(target)
            sources = []
            for member in self.chain(target):
                if self._has_links[member] and not placed[member]:
                    sources.append(member)
                placed[member] = True
            if sources:
                self._queue.append(target)
                self._waiting[target] = True
                if sources != [target]:
                    self._sources[target] = sources
        if children:
            self.beneath[parent] = children
