"""The order in which a name's addresses are tried: first the one that answered last time."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, zip_longest

from pipecrawl.net.sockets import Place


@dataclass(slots=True)
class _Memory:
    winner: Place = ()


def in_order(places: list[Place]) -> list[Place]:
    """IPv6 and IPv4 take turns, since often one of them does not work at all."""
    if len(places) == 1:
        return places
    first = _memory_of(frozenset(places)).winner or places[0]
    same = [first, *(place for place in places if place[0] == first[0] and place != first)]
    other = [place for place in places if place[0] != first[0]]
    return list(filter(None, chain.from_iterable(zip_longest(same, other))))


def remember(places: list[Place], winner: Place) -> None:
    if len(places) > 1:
        _memory_of(frozenset(places)).winner = winner


@lru_cache(maxsize=4096)
def _memory_of(places: frozenset[Place]) -> _Memory:
    """Name servers rotate their answers, so the order is no part of the key."""
    return _Memory()
