"""The report's tree, a branch at a time.

It is the breadth-first walk of reports.tree, but it goes only as far as the branch that is asked for, pauses
at a deadline, and goes on at the next question. So the top of a huge tree comes at once.
"""

import json
import time
from array import array
from collections import deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipecrawl.core.states import Kind, Role, State
from pipecrawl.reports.basics import chain_from, id_of, redirects_of, seeds_of, select
from pipecrawl.reports.explore import PAGE_SIZE, rows_of
from pipecrawl.store import crawls
from pipecrawl.store.database import Database

_MARGIN = 0
"""The parent of the seeds. No URL has this id."""
_LINES_A_QUERY = 100
_LOOK_AHEAD = 0.15
"""Seconds spent on finding out which of the lines shown have anything beneath them."""

_SEEDS = """
SELECT u.id FROM json_each(?) j CROSS JOIN url u ON u.text = j.value
CROSS JOIN visit v ON v.crawl_id = ? AND v.url_id = u.id WHERE v.role < ? ORDER BY j.key
"""
_LINKS = """
SELECT source_id, json_group_array(position), json_group_array(target_id) FROM link
WHERE crawl_id = ? AND source_id IN (SELECT value FROM json_each(?)) AND kind != ? GROUP BY source_id
"""


class Line(NamedTuple):
    chain: list[str]
    """A URL and all that it redirects to."""
    state: State
    note: str | None
    """The title of the chain's end, or why it is no page."""
    beneath: int | None
    """How many lines stand directly beneath; None if the walk has not come this far."""


class Branch(NamedTuple):
    lines: list[Line]
    total: int


class Walk:
    """For one thread at a time."""

    def __init__(self, db: Database, crawl_id: int) -> None:
        self._crawl_id, self._redirects = crawl_id, redirects_of(db, crawl_id)
        seed_urls = json.dumps(seeds_of(crawls.find(db, crawl_id)))
        seeds = [url_id for (url_id,) in select(db, _SEEDS, seed_urls, crawl_id, Role.SITEMAP)]
        pages = db.run("SELECT json_group_array(url_id) FROM page WHERE crawl_id = ?", (crawl_id,)).scalar_one()
        # Links come from pages, but a sitemap's entries hang under a seed even if that is none.
        self._sources = {*json.loads(pages), *(member for seed in seeds for member in self._chain(seed))}
        self._placed = bytearray()
        self._beneath: dict[int, Sequence[int]] = {}
        self._queue: deque[int] = deque()
        self._waiting: dict[int, list[int]] = {}
        """For each line in the queue: the sources whose links it takes."""
        self._make_room(db)
        self._place(_MARGIN, seeds)

    def branch(self, db: Database, under: str | None, offset: int, deadline: float) -> Branch | None:
        """Some of the lines beneath a URL, or of the seeds. None if the deadline came first: ask again."""
        parent = _MARGIN if under is None else id_of(db, under)
        if parent is None:
            return Branch([], 0)
        self._make_room(db)
        while self._queue and (parent in self._waiting or not (parent == _MARGIN or self._placed[parent])):
            if time.monotonic() > deadline:
                return None
            self._advance(db)
        children = self._beneath.get(parent, ())
        shown = children[offset : offset + PAGE_SIZE]
        deadline = min(deadline, time.monotonic() + _LOOK_AHEAD)
        while any(child in self._waiting for child in shown) and time.monotonic() < deadline:
            self._advance(db)
        return Branch(self._lines(db, shown), len(children))

    def _make_room(self, db: Database) -> None:
        """A running crawl adds URLs between two questions."""
        size = 1 + (db.run("SELECT max(id) FROM url").scalar() or 0)
        self._placed += bytes(max(size - len(self._placed), 0))

    def _advance(self, db: Database) -> None:
        lines = [self._queue[index] for index in range(min(_LINES_A_QUERY, len(self._queue)))]
        sources = json.dumps([source for line in lines for source in self._waiting[line]])
        links = {source: columns for source, *columns in select(db, _LINKS, self._crawl_id, sources, Kind.ASSET)}
        for line in lines:
            self._queue.popleft()
            targets: list[int] = []
            for source in self._waiting.pop(line):
                pairs = zip(*map(json.loads, links.get(source, ())), strict=True)
                targets += [target for _, target in sorted(pair for pair in pairs if not self._placed[pair[1]])]
            self._place(line, targets)

    def _place(self, parent: int, targets: Iterable[int]) -> None:
        placed, children = self._placed, array("q")
        for target in targets:
            if placed[target]:
                continue
            children.append(target)
            for member in self._chain(target):
                if member in self._sources and not placed[member]:
                    if target not in self._waiting:
                        self._queue.append(target)
                    self._waiting.setdefault(target, []).append(member)
                placed[member] = True
        if children:
            self._beneath[parent] = children

    def _chain(self, url_id: int) -> list[int]:
        return chain_from(url_id, self._redirects.get) if url_id in self._redirects else [url_id]

    def _lines(self, db: Database, ids: Sequence[int]) -> list[Line]:
        chains = [self._chain(url_id) for url_id in ids]
        rows = rows_of(db, self._crawl_id, {member for chain in chains for member in chain})
        lines = []
        for chain in chains:
            end, loops = rows[chain[-1]], chain[-1] in self._redirects
            state, note = (State.FAILED, "a redirect loop") if loops else (end.state, end.note)
            beneath = None if chain[0] in self._waiting else len(self._beneath.get(chain[0], ()))
            lines.append(Line([rows[member].url for member in chain], state, note, beneath))
        return lines
