"""The report: each URL once, where a breadth-first walk of the stored links first meets it.

The tree depends on the seeds, links and redirects alone, never on ids or on the order of fetching.
The walk holds only numbers, in arrays; the text of the URLs is read as the lines go out.
"""

import json
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import itemgetter

from pipecrawl.core.states import MARKS, Kind, Role, State
from pipecrawl.core.text import printable
from pipecrawl.reports.basics import chain_from, id_of, redirects_of, seeds_of, select, state_reader, texts_of
from pipecrawl.store import crawls
from pipecrawl.store.database import Database

_CODES = {state: code for code, state in enumerate(State, 1)}
_PREFIXES = {code: f"({MARKS[state]}) " if state in MARKS else "" for state, code in _CODES.items()}
_REPEAT = "(SEEN ELSEWHERE) "
_MARGIN = 0
"""The parent of the seeds. No URL has this id."""


def lines(db: Database, crawl_id: int, all_links: bool = False) -> Iterator[str]:
    states, redirects = _states(db, crawl_id), redirects_of(db, crawl_id)
    links = _links(db, crawl_id)
    links[_MARGIN] = [url_id for seed in seeds_of(crawls.find(db, crawl_id)) if (url_id := id_of(db, seed))]
    entries = _depth_first(_place(links, redirects, states, all_links))
    while batch := [(depth, *_line(entry, redirects, states)) for depth, entry in islice(entries, 2000)]:
        texts = texts_of(db, {url_id for _, _, chain in batch for url_id in chain})
        for depth, prefix, chain in batch:
            yield "  " * depth + prefix + printable(" -> ".join([texts[url_id] for url_id in chain]))


def _states(db: Database, crawl_id: int) -> bytearray:
    """The code of each URL's state, by id; 0 for a URL that has no place in the tree."""
    states = bytearray(1 + (db.run("SELECT max(id) FROM url").scalar() or 0))
    state_of = state_reader(db, crawl_id)
    visits = "SELECT url_id, state, origin_id FROM visit WHERE crawl_id = ? AND role < ?"
    for url_id, stored, origin_id in select(db, visits, crawl_id, Role.SITEMAP):
        states[url_id] = _CODES[state_of(stored, origin_id)]
    return states


def _links(db: Database, crawl_id: int) -> dict[int, Sequence[int]]:
    """Each source's targets in page order."""
    # One row a source instead of one a link, which is several times faster.
    query = (
        "SELECT source_id, json_group_array(position), json_group_array(target_id) FROM link"
        " WHERE crawl_id = ? AND kind != ? GROUP BY source_id"
    )
    links: dict[int, Sequence[int]] = {}
    for source, positions, targets in select(db, query, crawl_id, Kind.ASSET):
        in_order = sorted(zip(json.loads(positions), json.loads(targets), strict=True))
        links[source] = array("q", dict.fromkeys(map(itemgetter(1), in_order)))
    return links


def _place(
    links: dict[int, Sequence[int]], redirects: dict[int, int], states: bytearray, all_links: bool
) -> dict[int, Sequence[int]]:
    """What stands beneath each line, by the id that begins it. A repeat is a negative id. Uses up `links`."""
    beneath: dict[int, Sequence[int]] = {}
    placed = bytearray(len(states))
    waiting: deque[tuple[int, Iterable[int]]] = deque([(_MARGIN, links.pop(_MARGIN))])
    while waiting:
        parent, targets = waiting.popleft()
        children = beneath[parent] = array("q")
        for target in targets:
            if placed[target]:
                if all_links:
                    children.append(-target)
            elif states[target]:
                children.append(target)
                below: list[int] = []
                for member in chain_from(target, redirects.get):
                    placed[member] = True
                    below += links.pop(member, ())
                if below:
                    waiting.append((target, array("q", below)))
    return beneath


def _depth_first(beneath: dict[int, Sequence[int]]) -> Iterator[tuple[int, int]]:
    path = [iter(beneath[_MARGIN])]
    while path:
        entry = next(path[-1], None)
        if entry is None:
            path.pop()
            continue
        yield len(path) - 1, entry
        if entry in beneath:
            path.append(iter(beneath[entry]))


def _line(entry: int, redirects: dict[int, int], states: bytearray) -> tuple[str, list[int]]:
    if entry < 0:
        return _REPEAT, [-entry]
    chain = chain_from(entry, redirects.get)
    loops = chain[-1] in redirects
    return _PREFIXES.get(_CODES[State.FAILED] if loops else states[chain[-1]], ""), chain
