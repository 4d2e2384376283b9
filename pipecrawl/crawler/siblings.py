"""Siblings are the new URLs of one origin to which a page links in the same way, and that no rule singles out.

A page brings about a hundred new URLs, and making and judging a visit for each would take most of the storage
process's time. But the visits of siblings differ only in their addresses and numbers. So one *model* visit is judged,
and the siblings are stored as copies of it. The outcome is exactly what `LinkGraph` would give each one by itself.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pipecrawl.crawler.advisor import NOTEWORTHY, Advisor
from pipecrawl.crawler.judge import RulesCache
from pipecrawl.crawler.records import Records
from pipecrawl.crawler.scope import Scope
from pipecrawl.crawler.traps import LinkRules, twins
from pipecrawl.model.states import NO_INLINK, Role, State
from pipecrawl.model.visit import Verdict, Visit
from pipecrawl.schedule.hosts import Origin
from pipecrawl.schedule.queues import Entry
from pipecrawl.schedule.scheduler import Scheduler
from pipecrawl.web.robots import Rules
from pipecrawl.web.urls import origin_of, path_of

_entry = partial(tuple.__new__, Entry)  # Twice as fast as calling the class.
_QUEUED = State.QUEUED  # Python 3.11 is slow to find an enum's member.


@dataclass(slots=True)
class _Group:
    origin: Origin
    is_outside: bool
    may_request: bool
    robots: Rules | None
    model: Visit | None = None


@dataclass(slots=True)
class Siblings:
    """Those of one page."""

    source: Visit
    link_rules: LinkRules | None
    queued: list[str]
    """The URLs that get the state `queued` are added to this list."""
    scope: Scope
    robots: RulesCache
    judge: Callable[[Visit], Verdict]
    records: Records
    scheduler: Scheduler
    advisor: Advisor
    _groups: dict[tuple[str, Role, str], _Group] = field(default_factory=dict)

    def admit(self, url: str, role: Role, kind: str, text: str) -> int | None:
        """Gives the id of a new URL that is a sibling. For any other it gives None, and changes no visit."""
        origin = origin_of(url)
        group = self._groups.get((origin, role, kind)) or self._add_group(origin, role, kind)
        if group.may_request and (self.scope.singles_out(url) or (group.robots and group.robots.forbids(path_of(url)))):
            return None
        twin_key = 0 if group.is_outside else twins.key_of(url)
        if self.link_rules and self.link_rules.may_hold_back(url, text, twin_key):
            return None
        if not (model := group.model or self._judge_model(group, url, role, kind)):
            return None
        url_id, found = self.records.add_sibling(url, twin_key, model)
        if model.task is not None:
            self.scheduler.enqueue(group.origin, model.task, _entry((-model.weight, model.hops, found, url_id, url, 0)))
        if model.state is _QUEUED:
            self.queued.append(url)
        return url_id

    def _add_group(self, text: str, role: Role, kind: str) -> _Group:
        origin = self.scheduler.origin(text)
        is_outside = self.scope.outside(origin.host.name) is not None
        may_request = not is_outside or self.scope.requests_outside
        robots = self.robots.get(origin.id) if may_request and origin.has_rules else None
        group = self._groups[text, role, kind] = _Group(origin, is_outside, may_request, robots)
        return group

    def _judge_model(self, group: _Group, url: str, role: Role, kind: str) -> Visit | None:
        source, origin = self.source, group.origin
        model = Visit(url, 0, origin.id, 0, role=role, hops=source.hops + 1, via_id=source.url_id)
        if origin.host is not self.scheduler.origins[source.origin_id].host and kind not in NO_INLINK:
            model.own_inlinks = model.inlinks = model.weight = 1
        model.take(self.judge(model))
        if not twins.stands_in(model):
            return None  # A failure is counted, and gives the URL's twin its turn.
        if model.reason in NOTEWORTHY:
            self.advisor.note_outcome(model)
        group.model = model
        return model
