"""The report: the whole walk as lines of text. The text of the URLs is read as the lines go out."""

from collections.abc import Iterator
from itertools import islice

from pipecrawl.analysis.walk import ROOT, Walk
from pipecrawl.model.states import MARKS, State
from pipecrawl.model.text import printable
from pipecrawl.store import urls, visits
from pipecrawl.store.database import Database

_CODES = {state: code for code, state in enumerate(State)}
_PREFIXES = [f"({MARKS[state]}) " if state in MARKS else "" for state in State]
_REPEAT = "(SEEN ELSEWHERE) "


def lines(db: Database, crawl_id: int, all_links: bool = False) -> Iterator[str]:
    walk = Walk(db, crawl_id, repeats=all_links)
    while not walk.finished:
        walk.step(db)
    states, entries = _states(db, crawl_id), _depth_first(walk)
    while batch := [(depth, *_line(entry, walk, states)) for depth, entry in islice(entries, 2000)]:
        texts = urls.texts_of(db, {url_id for _, _, chain in batch for url_id in chain})
        for depth, prefix, chain in batch:
            yield "  " * depth + prefix + printable(" -> ".join([texts[url_id] for url_id in chain]))


def _states(db: Database, crawl_id: int) -> bytearray:
    """The code of each URL's state, by id."""
    states = bytearray(1 + urls.highest_id(db))
    for url_id, state in visits.states(db, crawl_id):
        states[url_id] = _CODES[state]
    return states


def _depth_first(walk: Walk) -> Iterator[tuple[int, int]]:
    path = [iter(walk.beneath.get(ROOT, ()))]
    while path:
        entry = next(path[-1], None)
        if entry is None:
            path.pop()
            continue
        yield len(path) - 1, entry
        if entry in walk.beneath:
            path.append(iter(walk.beneath[entry]))


def _line(entry: int, walk: Walk, states: bytearray) -> tuple[str, list[int]]:
    if entry < 0:
        return _REPEAT, [-entry]
    chain = walk.chain(entry)
    return _PREFIXES[_CODES[State.FAILED] if walk.loops(chain) else states[chain[-1]]], chain
