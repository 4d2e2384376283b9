"""Twins are URLs that differ only in the order of their parameters, or in a session id. The first one is fetched."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pipecrawl.crawler.records import Records
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import State
from pipecrawl.model.visit import REAL_ID, Visit

REASONS = (Reason.TRAP_REORDERED_QUERY, Reason.TRAP_SESSION_PARAMETER)
MOST_TRIED = 3
"""Once this many twins have failed, the others are not tried."""
MANY_IDS = 3
"""A page has one session. If it links to twins with this many different ids, those ids name items."""

_NAME = (
    r"(?:[\w.]{0,20}[_.-])?(?:(?:osc|php|j|v)?(?:sid|sess|session)(?:[_-]?(?:id|key|token))?|zenid"
    r"|[a-z]{1,20}session(?:id)?|(?:cfid=\d{1,20}&)?cftoken)"
)
# Letters and digits, but no words joined by hyphens.
_RANDOM = r"(?!(?:[a-z]++[_-]){2})(?=[a-z_,%-]*+\d)(?=[\d_,%-]*+[a-z])[\w,%-]{16,}+"
_SESSION = re.compile(
    rf"(?<=[?&;])(?P<name>{_NAME}|aspsessionid[a-z]*+|s(?==[0-9a-f]{{32}}\b))={_RANDOM}(?=[&;/?]|\Z)"
    r"|/\(S\([a-z0-9]{24}\)\)(?=/)",  # ASP.NET keeps its id in the path.
    re.IGNORECASE | re.ASCII,
)
_LONG_VALUE = re.compile(r"=[\w,%-]{16}")
"""Far quicker to seek than `_SESSION`, which in a query matches only where this does."""
_NOT_FETCHED = (Reason.EXCLUDE_MATCH, Reason.NO_INCLUDE_MATCH, Reason.ROBOTS_RULE)


def session_parameter(url: str) -> str | None:
    match = _session_in(url)
    return match["name"].rpartition("&")[2] if match and match["name"] else None


def key_of(url: str) -> int:
    """For `Visit.twin_key`."""
    if "=" not in url and "&" not in url and "(" not in url:
        return 0
    digest = hashlib.blake2b(_plain(url).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def item_keys(urls: Sequence[str]) -> set[int]:
    """Of one page's links: the keys of those that differ in an item's id, though it looks like a session's."""
    ids = defaultdict(set)
    for url in [url for url in urls if "=" in url]:
        if match := _session_in(url):
            ids[key_of(url)].add(match[0])
    return {key for key, found in ids.items() if len(found) >= MANY_IDS}


class Twins:
    def __init__(self, records: Records) -> None:
        self._records = records

    def judge(self, visit: Visit, is_item: bool) -> str:
        """The reason to hold a URL back in favour of a twin, or "" if it is to be fetched."""
        others = self._fetched_twins(visit)
        if is_item:
            for each in (visit, *others):
                each.marks |= REAL_ID
                self._records.save(each)
        session = _session_of(visit.url)
        # A URL without a session id never yields to one that has it.
        if session is None or any(each.marks & REAL_ID for each in (visit, *others)):
            others = [each for each in others if _session_of(each.url) == session]
        if len(others) < MOST_TRIED and not any(map(stands_in, others)):
            return ""
        same_session = any(_session_of(each.url) == session for each in others)
        return Reason.TRAP_REORDERED_QUERY if same_session else Reason.TRAP_SESSION_PARAMETER

    def may_exist(self, url: str, key: int) -> bool:
        """Whether a new URL may have a twin that is fetched. A twin without parameters has no key to be found by."""
        return "=" not in _plain(url) or bool(self._records.twins(key, "", 1))

    def stand_in(self, held: Visit) -> Visit | None:
        """The twin that is fetched in the place of one that is held back."""
        return min(filter(stands_in, self._fetched_twins(held)), key=lambda each: each.role, default=None)

    def next_after(self, failed: Visit) -> Visit | None:
        """A twin that was held back, and that gets its turn now that this one gives no page."""
        others = self._fetched_twins(failed)
        if len(others) + 1 >= MOST_TRIED or any(map(stands_in, others)):
            return None
        return next((each for trap in REASONS for each in self._records.twins(failed.twin_key, trap, 1)), None)

    def _fetched_twins(self, visit: Visit) -> list[Visit]:
        others = [each for each in self._records.twins(visit.twin_key, "", MOST_TRIED + 1) if each is not visit]
        plain = _plain(visit.url)
        bare = self._records.look_up([plain]).get(plain) if not key_of(plain) else None
        return [bare, *others] if bare and not bare.trap else others


@lru_cache(maxsize=16)  # Judging a new URL asks for it twice.
def _plain(url: str) -> str:
    """The URL without a session id, and with its parameters sorted."""
    path, _, query = (_SESSION.sub("", url) if _session_in(url) else url).partition("?")
    pairs = [pair for pair in query.split("&") if pair]
    names = Counter(pair.partition("=")[0] for pair in pairs)

    def place(pair: str) -> tuple[str, str]:
        # The order of two values may mean something, as in compare=a&compare=b. With more, they are facets.
        name = pair.partition("=")[0]
        return name, pair if names[name] > 2 else ""

    return f"{path.removesuffix(';')}?{'&'.join(sorted(pairs, key=place))}".removesuffix("?")


def _session_of(url: str) -> str | None:
    match = _session_in(url)
    return match and match[0]


def _session_in(url: str) -> re.Match[str] | None:
    return _SESSION.search(url) if "(" in url or _LONG_VALUE.search(url) else None


def stands_in(visit: Visit) -> bool:
    """Whether it has given a page, or still may."""
    return visit.state is not State.FAILED and visit.reason not in _NOT_FETCHED
