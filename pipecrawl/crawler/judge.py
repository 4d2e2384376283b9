"""The crawl's hosts and origins in memory, and the verdict on a URL that follows from them."""

import time
from collections import OrderedDict

from pipecrawl.crawler.scope import Scope
from pipecrawl.model.states import State, Task
from pipecrawl.model.text import unix_time
from pipecrawl.model.visit import Verdict, Visit
from pipecrawl.model.zones import Zone
from pipecrawl.options.plan import Plan
from pipecrawl.schedule.frontier import Frontier
from pipecrawl.schedule.hosts import Host, Origin
from pipecrawl.store.crawls import Crawl
from pipecrawl.store.reader import SiteRows
from pipecrawl.web import robots
from pipecrawl.web.urls import host_of, path_of

ROBOTS_LIFETIME = 24 * 3600
OUTAGE = "outage"
"""Begins `Host.waiting` when the pause is not the host's own wish, and a resume need not sit it out."""
_MOST_RULES = 5_000_000
"""Characters of robots.txt whose rules stay in memory, where they take some 4 to 18 times the room."""
_EMPTY_RULES = 100


class Atlas:
    def __init__(self, plan: Plan, rows: SiteRows) -> None:
        self.scope, self.rows, self._settings = Scope(plan), rows, plan.settings
        self.hosts: dict[str, Host] = {}
        self.origins: dict[int, Origin] = {}
        self.errors = 0
        self._by_text: dict[str, Origin] = {}
        self._rules: OrderedDict[Origin, tuple[robots.Rules, int]] = OrderedDict()
        self._rules_size = 0

    def load(self, crawl: Crawl, frontier: Frontier) -> None:
        """Takes up where the database says the crawl was."""
        offset = time.monotonic() - time.time()
        for row in self.rows.hosts():
            host = self.hosts[row.host] = self.scope.new_host(row.host)
            host.pages, host.joined, host.given_up = row.pages, row.joined, row.given_up
            host.waiting, host.waiting_until = row.waiting, row.waiting_until
            if row.waiting_until and not row.waiting.startswith(OUTAGE):
                host.paused_until = unix_time(row.waiting_until) + offset
            if host.limit != row.page_limit:
                self.rows.save_host(host)
        # After a kill, the last request may have gone out just now.
        stopped = min(unix_time(crawl.stopped_at) if crawl.stopped_at else time.time(), time.time()) + offset
        origins = self.rows.origins()
        for row in origins:
            if row.zone and row.host in self.scope.seed_hosts:
                self.scope.open_zone(Zone(row.zone))
        for row in origins:
            origin = self._add_origin(row.id, row.text, self.hosts[row.host])
            if row.fetched_at is None:
                continue
            if row.state == State.NOT_ALLOWED and crawl.unjudged:  # The guard may now let it through.
                self.rows.drop_robots(origin.id)
                continue
            origin.known = time.time() - unix_time(row.fetched_at) < ROBOTS_LIFETIME
            origin.answered, origin.has_rules = row.http_status is not None, row.state is None
            origin.barrier = Verdict(State(row.state), row.detail, dead=row.dead) if row.state else None
            origin.host.started = stopped
            if row.crawl_delay and not crawl.unjudged:  # Otherwise it is read again.
                origin.host.delay = max(origin.host.delay, row.crawl_delay)
        for row in self.rows.queues():
            self.errors += row.urls * (row.state == State.FAILED)
            if row.task is not None:
                lane = frontier.lane(self.origins[row.origin_id], Task(row.task))
                lane.waiting = row.urls
                frontier.review(lane)

    def origin(self, text: str) -> Origin:
        if text in self._by_text:
            return self._by_text[text]
        name = host_of(text)
        if name not in self.hosts:
            self.hosts[name] = self.scope.new_host(name)
            self.rows.save_host(self.hosts[name])
        return self._add_origin(self.rows.origin_id(text, name), text, self.hosts[name])

    def rules(self, origin: Origin) -> robots.Rules:
        if origin not in self._rules:
            return self.read_rules(origin, self.rows.robots_body(origin.id))
        self._rules.move_to_end(origin)
        return self._rules[origin][0]

    def read_rules(self, origin: Origin, body: str) -> robots.Rules:
        rules, size = robots.rules_for(robots.read_records(body), self._settings.user_agent), _EMPTY_RULES + len(body)
        self._rules_size += size - self._rules.pop(origin, (None, 0))[1]
        origin.has_rules, self._rules[origin] = True, (rules, size)
        while self._rules_size > _MOST_RULES:
            self._rules_size -= self._rules.popitem(last=False)[1][1]
        return rules

    def judge(self, visit: Visit) -> Verdict:
        """The first reason not to request the URL, or else its task. Moves on from forbidden spellings."""
        origin = self.origins[visit.origin_id]
        verdict = self.scope.verdict(visit, origin.host)
        if verdict.task is None:
            return verdict
        if origin.barrier:
            return origin.barrier
        if origin.host.given_up:
            return Verdict(State.FAILED, origin.host.given_up)
        while origin.has_rules and (line := self.rules(origin).forbids(path_of(visit.spelling))):
            if verdict.task is Task.CHECK:
                return Verdict(State.NOT_ALLOWED, f"{verdict.detail}; not checked, because of {line}")
            if not visit.next_spelling():
                return Verdict(State.ROBOTS, line)
        max_hops = self._settings.max_hops
        if verdict.task is Task.PAGE and max_hops is not None and visit.hops > max_hops:
            return Verdict(State.HOP_LIMIT, f"{visit.hops} hops from a seed, and the limit is {max_hops}")
        return verdict

    def _add_origin(self, origin_id: int, text: str, host: Host) -> Origin:
        origin = self.origins[origin_id] = self._by_text[text] = Origin(origin_id, text, host)
        host.origins.append(origin)
        return origin
