"""Chooses the passage of a page that best matches a query, and cuts a snippet from it with the matches marked."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import nlargest
from itertools import accumulate, groupby, takewhile
from math import log
from typing import NamedTuple

from pipecrawl.analysis.search.query import Phrase, Query
from pipecrawl.extract import terms
from pipecrawl.extract.passages import Passage
from pipecrawl.store.index import matching

LENGTH = 200
_LEAD = 50
"""The characters that are shown before the first match."""
_MOST_SHOWN = 10
"""Passages. A snippet runs on into the next ones if its own is short."""
_MOST_FORMS = 200
_LOOKED_AT_CLOSELY = 30
# What lies between these pieces holds no term.
_PIECE = re.compile(
    rf"[{terms.UNSPACED}]|\b[A-Za-z](?:\+\+|#(?!\w))|[^\W{terms.UNSPACED}](?:[^\W{terms.UNSPACED}]|[\u0300-\u0dff{terms.INVISIBLE}])*"
    rf"|(?<!\S){terms.OPERATOR.pattern}(?!\S)"
)

Snippet = list[tuple[str, bool]]
"""Pieces of text, each with whether it is a match."""


class Page(NamedTuple):
    title: str
    passages: Sequence[Sequence[str]]
    """Each has the fields of a `Passage`. A long page has thousands, so only those that are needed become one."""
    folded: str
    """A line for each passage, in which a tab follows the heading."""


class Highlighter:
    """For one query, on the pages that it has found."""

    def __init__(self, query: Query, pages: Sequence[Page]) -> None:
        self._query = query
        self._forms = {term: {term} for phrase in [*query.joined, query.whole] for term in phrase}
        self._forms |= _forms({term for phrase in query.wanted for term in phrase}, [page.folded for page in pages])
        self._patterns = {phrase: self._pattern(phrase) for phrase in [*query.wanted, *query.joined]}
        self._whole = self._pattern(query.whole)

    def snippet(self, page: Page) -> tuple[str, Snippet]:
        """With it comes the fragment that leads there. A page that matches only by its links shows its beginning."""
        place = self._best_passage(page)
        passages = list(map(Passage._make, page.passages[place or 0 :][:_MOST_SHOWN]))
        first, *following = [" - ".join(filter(None, (each.heading, each.text))) for each in passages] or [""]
        shown = " ".join([first, *following])[: len(first) + 2 * LENGTH]
        return "" if place is None else passages[0].fragment, _window(shown, list(self._matches(shown)), len(first))

    def _pattern(self, phrase: Phrase) -> re.Pattern[str]:
        if signs := terms.signs_of(phrase[0]):
            return re.compile(rf"{re.escape(signs)}(?!\S)(?<!\S.{{{len(signs)}}})")
        # It begins with plain text, since Python finds that many times faster than anything else.
        start = _shared_start(*self._forms[phrase[0]])
        ends = "|".join(form[len(start) :] for form in self._forms[phrase[0]])
        others = "".join(rf"[^\w\n]+(?:{'|'.join(self._forms[term])})" for term in phrase[1:])
        return re.compile(rf"{start}(?<![^\W_]{start})(?:{ends}){others}(?![^\W_])")

    def _best_passage(self, page: Page) -> int | None:
        """Rare words count for more than common ones, a heading for more than its text, and the whole query most."""
        lines = page.folded.split("\n")
        ends = list(accumulate(len(line) + 1 for line in lines))
        scores: defaultdict[int, float] = defaultdict(float)
        for phrase, pattern in self._patterns.items():
            counts = Counter(bisect_right(ends, found.start()) for found in pattern.finditer(page.folded))
            weight = (1 + log(len(lines) / max(len(counts), 1))) * (1 if phrase in self._query.words else 2)
            for place, count in counts.items():
                in_heading = pattern.search(lines[place], 0, lines[place].find("\t")) is not None
                scores[place] += weight * (1 + min(count, 5) / 10 + in_heading)
        names, ending = self._query.names, f".{self._query.whole[-1]}"
        likely = nlargest(_LOOKED_AT_CLOSELY, scores, key=lambda place: (scores[place], -place))
        # A qualified name may stand only in an id.
        likely += [place for place, (fragment, *_) in enumerate(page.passages) if fragment.lower().endswith(ending)]
        named = {place for place in likely if _has_name(Passage._make(page.passages[place]).labels, names)}
        if _has_name([page.title], names):  # The whole page is about it.
            return min(named or scores, default=None)
        for place in set(likely):
            if place in named:
                scores[place] = 3 * scores[place] + 1
            elif self._whole.search(lines[place]):
                scores[place] *= 1.5
        return max(scores, key=lambda place: (scores[place], -place), default=None)

    def _matches(self, text: str) -> Iterator[tuple[int, int, Phrase]]:
        """The start and the end of each match in the text as it is written."""
        spans = [(term, *piece.span()) for piece in _PIECE.finditer(text) for term in _terms_of(piece[0])]
        for phrase in [*self._query.wanted, *self._query.joined]:
            forms = [self._forms[term] for term in phrase]
            for at in range(len(spans) - len(phrase) + 1):
                term, start, _ = spans[at]
                if term in forms[0] and all(spans[at + step][0] in each for step, each in enumerate(forms)):
                    yield start, spans[at + len(phrase) - 1][2], phrase
                elif "_" in term and not phrase[1:] and not forms[0].isdisjoint(term.split("_")):
                    yield start, spans[at][2], phrase


def _forms(wanted: set[str], texts: Sequence[str]) -> dict[str, set[str]]:
    """For each term, the terms in these texts that have the same stem."""
    stem_of, found = matching.stems(wanted), set()
    for term, stem in stem_of.items():
        # The stemmer may add or change a last letter, as in "baking" and "bake", or in "copy" and "copies".
        start = _shared_start(term, stem[:-1] if stem[2:] and stem[-1] in "eil" else stem)
        if start[1:]:
            pattern = re.compile(f"{start}(?<![0-9a-z]{start})[a-z]{{0,10}}(?![0-9a-z])")
            found.update(sorted({form for text in texts for form in pattern.findall(text)}, key=len)[:_MOST_FORMS])
    stems = matching.stems(found - wanted) | stem_of
    return {term: {term} | {form for form in stems if stems[form] == stem_of.get(term)} for term in wanted}


def _has_name(labels: list[str], names: set[str]) -> bool:
    return any(names.intersection(terms.label(label).split()) for label in labels)


def _shared_start(*words: str) -> str:
    return "".join(letters[0] for letters in takewhile(lambda each: len(set(each)) == 1, zip(*words, strict=False)))


@lru_cache(maxsize=16384)
def _terms_of(piece: str) -> list[str]:
    return [terms.operator(piece)] if terms.OPERATOR.fullmatch(piece) else terms.of(piece)


def _window(text: str, matches: list[tuple[int, int, Phrase]], before: int) -> Snippet:
    """The stretch with the most different matches that begins before a place, and the first of several such."""

    def variety(start: int) -> int:
        return len({phrase for begin, end, phrase in matches if start <= begin and end <= start + LENGTH})

    start = max(sorted({0, *(max(begin - _LEAD, 0) for begin, _, _ in matches if begin < before)}), key=variety)
    if start and (space := text.find(" ", start - 1, start + _LEAD)) >= 0:
        start = space + 1
    end = start + LENGTH
    if end < len(text) and (space := text.rfind(" ", end - _LEAD, end + 1)) >= 0:
        end = space
    marked = {at for begin, stop, _ in matches for at in range(begin, stop)}
    marked |= {at + 1 for at in marked if at + 2 in marked and text[at + 1] == " "}
    runs = groupby(range(start, min(end, len(text))), marked.__contains__)
    pieces = [("".join(map(text.__getitem__, run)), is_match) for is_match, run in runs]
    return [("... ", False)] * (start > 0) + pieces + [(" ...", False)] * (end < len(text))
