"""Orders the pages that match a query, and keeps one of each set of duplicates."""

from collections.abc import Iterator
from typing import NamedTuple

from pipecrawl.analysis.duplicates import by_preference
from pipecrawl.extract import shingles
from pipecrawl.extract.profile import Profile
from pipecrawl.model.defaults import DEFAULT_SIMILARITY
from pipecrawl.store.index import fulltext, matching
from pipecrawl.store.index.file import Index
from pipecrawl.store.index.fulltext import Entry
from pipecrawl.store.index.matching import Match, Weight

# A site's own index names every subject and explains none, so the text of such a list counts for little.
_WEIGHTS = {
    "title": Weight(4, in_list=4),
    "headings": Weight(2.5, in_list=0.12),
    "links": Weight(1.5, in_list=1.5),
    "parts": Weight(0.5, in_list=0.025),
    "text": Weight(0.4, in_list=0.02, b=0.3),
}
_SPARE = 30
"""So many more matches than are wanted are read at first, since some may be duplicates."""
_MOST_COMPARED = 200
"""A long list is not searched for near copies beyond so many results above a page."""


class Ranked(NamedTuple):
    entry: Entry
    score: float
    profile: Profile
    signature: bytes


def best(index: Index, match: Match, limit: int) -> list[Ranked]:
    asked = limit + _SPARE
    while True:
        scores = {
            entry_id: (score, inlinks) for entry_id, score, inlinks in matching.best(index, match, _WEIGHTS, asked)
        }
        groups: list[list[Ranked]] = []
        by_digest: dict[str | None, list[Ranked]] = {}
        for page in _in_order(index, scores):
            alike = (group for group in groups[-_MOST_COMPARED:] if _are_alike(group[0], page))
            if group := (page.profile.digest and by_digest.get(page.profile.digest)) or next(alike, None):
                group.append(page)
            elif len(groups) < limit:
                groups.append(by_digest.setdefault(page.profile.digest or page.entry.url, [page]))
        if len(groups) == limit or len(scores) < asked:
            return list(map(_keeper, groups))
        asked *= 8


def _in_order(index: Index, scores: dict[int, tuple[float, int]]) -> Iterator[Ranked]:
    """By score, then by in-links, and then by URL."""
    by_url = sorted(fulltext.entries(index, scores), key=lambda each: each.url)
    for entry in sorted(by_url, key=lambda each: scores[each.id], reverse=True):
        profile = Profile._make(fulltext.required(index, entry.key, "profile"))
        yield Ranked(entry, scores[entry.id][0], profile, bytes.fromhex(profile.signature or ""))


def _are_alike(first: Ranked, second: Ranked) -> bool:
    is_signed = bool(first.signature and second.signature)
    return is_signed and shingles.estimate(first.signature, second.signature) >= DEFAULT_SIMILARITY


def _keeper(group: list[Ranked]) -> Ranked:
    """The page that `duplicates` would keep, with the group's best score."""
    url = by_preference({each.entry.url: each.profile.canonical for each in group})[0]
    return next(each for each in group if each.entry.url == url)._replace(score=group[0].score)
