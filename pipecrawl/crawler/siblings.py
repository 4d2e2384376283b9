"""Siblings are the new URLs of one origin to which one page links in the same way.

A page brings about a hundred new URLs, and judging each one would take most of the storage process's time. But
siblings differ only in their addresses. So all that no rule singles out share the verdict on the first such URL.
"""

from pipecrawl.crawler.judge import RulesCache
from pipecrawl.crawler.scope import Scope
from pipecrawl.model.visit import Verdict, Visit
from pipecrawl.schedule.hosts import Origin
from pipecrawl.web.urls import path_of


class Siblings:
    __slots__ = ("_rules", "_scope", "inlinks", "is_outside", "origin", "verdict")

    def __init__(self, origin: Origin, inlinks: int, scope: Scope, rules: RulesCache) -> None:
        self.origin, self.inlinks, self.is_outside = origin, inlinks, scope.outside(origin.host.name) is not None
        self.verdict: Verdict | None = None
        """That of the ordinary ones, once the first of them has been judged."""
        self._scope = scope if scope.may_request(origin.host.name) else None
        self._rules = rules.get(origin.id) if self._scope and origin.has_rules else None

    def is_ordinary(self, visit: Visit) -> bool:
        """Whether nothing but its address sets a new visit apart, and no rule that `judge` applies matches that."""
        if visit.marks or visit.trap or visit.spellings or visit.empty_days:
            return False
        if self._scope is not None and self._scope.singles_out(visit):
            return False
        return self._rules is None or self._rules.forbids(path_of(visit.url)) is None
