"""Orders the pages that match a query, and keeps one of each set of duplicates."""

from typing import NamedTuple

from pipecrawl.analysis.duplicates import by_preference
from pipecrawl.extract import shingles
from pipecrawl.extract.profile import Profile
from pipecrawl.store.index import fulltext
from pipecrawl.store.index.file import Index
from pipecrawl.store.index.fulltext import Entry, Weight

WEIGHTS = {
    "title": Weight(4),
    "headings": Weight(2.5),
    "text": Weight(0.4, b=0.3),
    "parts": Weight(0.5),
    "links": Weight(1.5),
}
_SAME = 0.9
_SPARE = 30


class Match(NamedTuple):
    entry: Entry
    score: float
    profile: Profile


def best(index: Index, match: str, limit: int) -> list[Match]:
    asked = limit + _SPARE
    while True:
        scores = {each: (score, inlinks) for each, score, inlinks in fulltext.best(index, match, WEIGHTS, asked)}
        entries = sorted(fulltext.entries(index, scores), key=lambda each: each.url)
        entries.sort(key=lambda each: scores[each.id], reverse=True)
        groups: list[list[Match]] = []
        for entry in entries:
            found = Match(entry, scores[entry.id][0], Profile._make(fulltext.required(index, entry.key, "profile")))
            if group := next((each for each in groups if _are_alike(each[0].profile, found.profile)), None):
                group.append(found)
            elif len(groups) < limit:
                groups.append([found])
        if len(groups) == limit or len(scores) < asked:
            return list(map(_keeper, groups))
        asked *= 8


def _are_alike(first: Profile, second: Profile) -> bool:
    if first.digest and first.digest == second.digest:
        return True
    if not (first.signature and second.signature):
        return False
    return shingles.estimate(bytes.fromhex(first.signature), bytes.fromhex(second.signature)) >= _SAME


def _keeper(group: list[Match]) -> Match:
    url = by_preference({each.entry.url: each.profile.canonical for each in group})[0]
    return next(each for each in group if each.entry.url == url)._replace(score=group[0].score)
