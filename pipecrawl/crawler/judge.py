"""The verdict on a URL: the first reason not to request it, or else the request to make."""

from collections import OrderedDict
from collections.abc import Callable, Iterable

from pipecrawl.crawler.scope import FROM_CACHE, Scope
from pipecrawl.model.parsed import Record
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import State
from pipecrawl.model.tasks import TRAITS
from pipecrawl.model.visit import CHANGED, RENDER_AGAIN, Verdict, Visit
from pipecrawl.model.wording import because
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.hosts import Origin
from pipecrawl.web.robots import Rules, rules_for
from pipecrawl.web.urls import path_of

_MOST_CHARACTERS = 5_000_000
"""How much robots.txt may have its rules in memory, where they take some 4 to 18 times the room."""
_FILE_OVERHEAD = 100
_LINE_OVERHEAD = 10


class RulesCache:
    """The robots.txt rules of the origins that were used last. Those of the others are rebuilt when needed."""

    def __init__(self, user_agent: str, stored_records: Callable[[int], Iterable[Record]]) -> None:
        self._user_agent, self._stored_records = user_agent, stored_records
        self._rules: OrderedDict[int, tuple[Rules, int]] = OrderedDict()
        self._size = 0

    def get(self, origin_id: int) -> Rules:
        if origin_id not in self._rules:
            return self.put(origin_id, list(self._stored_records(origin_id)))
        self._rules.move_to_end(origin_id)
        return self._rules[origin_id][0]

    def put(self, origin_id: int, records: list[Record]) -> Rules:
        rules = rules_for(records, self._user_agent)
        size = _FILE_OVERHEAD + sum(_LINE_OVERHEAD + len(value) for _, _, value in records)
        self._size += size - self._rules.pop(origin_id, (None, 0))[1]
        self._rules[origin_id] = (rules, size)
        while self._size > _MOST_CHARACTERS:
            self._size -= self._rules.popitem(last=False)[1][1]
        return rules


def judge(visit: Visit, origin: Origin, scope: Scope, rules: RulesCache, settings: Settings) -> Verdict:
    """If robots.txt forbids the visit's spelling, this moves the visit on to its next one."""
    if visit.marks & (RENDER_AGAIN | CHANGED) == RENDER_AGAIN:
        return FROM_CACHE  # It is a page of this crawl already, and stays one whatever has changed since.
    verdict = scope.verdict(visit, origin.host)
    if verdict.task is None:
        return verdict
    if origin.closed:
        return origin.closed
    if origin.host.given_up:
        return Verdict(State.FAILED, origin.host.given_up)
    while origin.has_rules and (rule := rules.get(origin.id).forbids(path_of(visit.spelling))):
        if verdict.state is State.NOT_ALLOWED:  # It was only to be checked.
            return Verdict(State.NOT_ALLOWED, because(Reason.CHECK_FORBIDDEN, cause=verdict.cause, rule=rule))
        if not visit.next_spelling():
            return Verdict(State.ROBOTS, rule)
    if TRAITS[verdict.task].is_page and settings.max_hops is not None and visit.hops > settings.max_hops:
        return Verdict(State.HOP_LIMIT, because(Reason.HOP_LIMIT, hops=visit.hops, limit=settings.max_hops))
    return verdict
