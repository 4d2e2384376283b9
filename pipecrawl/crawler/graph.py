"""The one way in: seeds, links, redirects and sitemap entries all become visits here, and change state here."""

import threading
from collections import deque
from collections.abc import Iterable, Sequence

from pipecrawl.crawler.judge import Atlas
from pipecrawl.model.exchange import NOT_HTML
from pipecrawl.model.parsed import FoundLink
from pipecrawl.model.states import Kind, Role, State, Task
from pipecrawl.model.visit import Verdict, Visit
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.frontier import Frontier
from pipecrawl.schedule.hosts import Entry, Origin
from pipecrawl.store.writer import PUT_LINK, CrawlWriter
from pipecrawl.web.urls import origin_of

SETTLED = (State.CRAWLED, State.REDIRECTED, State.FAILED)
"""No later link or setting changes these."""
_OTHER_SPELLING_MAY_WORK = (403, 404, 410)
_ROLES = {kind.value: Role.ASSET if kind is Kind.ASSET else Role.PAGE for kind in Kind}
_NO_INLINK = (Kind.ASSET, Kind.SITEMAP)
_OPEN = (State.QUEUED, State.NOT_ALLOWED, State.EXCLUDED, State.ROBOTS, State.HOP_LIMIT)


class Admission:
    """Used by the recording thread alone. `lock` guards the frontier, which the dispatcher shares."""

    def __init__(
        self, settings: Settings, ledger: CrawlWriter, atlas: Atlas, frontier: Frontier, lock: threading.Condition
    ) -> None:
        self.settings, self.ledger, self.atlas, self.frontier, self.lock = settings, ledger, atlas, frontier, lock
        self.landed: set[int] = set()
        """Seeds, or the ends of their redirects, that have got their outcome since this was last emptied."""
        self._to_sweep: dict[Origin, None] = {}

    def admit(self, url: str, spelling: str, role: Role, hops: int, via: Visit | None, **facts: int | None) -> Visit:
        """Records one way to reach a URL. `facts` are further columns of a URL that is new."""
        visit = self.ledger.look_up([url]).get(url)
        if visit is None:
            return self._create(url, spelling, role, hops, via, facts)
        self._revisit(visit, spelling, role, hops, via)
        return visit

    def admit_links(self, source: Visit, links: Sequence[FoundLink], nofollow: bool = False, position: int = 0) -> None:
        known = self.ledger.look_up([link.url for link in links])
        origins, hops, obey = self.atlas.origins, source.hops + 1, self.settings.obey_nofollow
        host = origins[source.origin_id].host
        credited: set[Visit] = set()
        rows: dict[object, tuple[int, int, int, str, int, int, str, str]] = {}
        for number, (url, spelling, kind, text, rel) in enumerate(links, position):
            role = _ROLES[kind]
            if obey and role is Role.PAGE and (nofollow or "nofollow" in rel.replace(",", " ").split()):
                role = Role.NOFOLLOW
            visit = known.get(url)
            if visit is None:
                visit = self._create(url, spelling, role, hops, source, {})
            elif role < visit.role or (
                role is visit.role and (hops < visit.hops or spelling != url or visit.spellings)
            ):
                self._revisit(visit, spelling, role, hops, source)
            row = (self.ledger.crawl_id, source.url_id, visit.url_id, kind, number, int(role), text, rel)
            if role < rows.setdefault((url, kind), row)[5]:  # Of two spellings, the followed one counts.
                rows[url, kind] = row
            if origins[visit.origin_id].host is not host and kind not in _NO_INLINK and visit not in credited:
                credited.add(visit)
                visit.own_inlinks += 1
                self.ledger.save(visit)
                self.credit(visit, visit.own_inlinks)
        self.ledger.write(PUT_LINK, rows.values())

    def credit(self, visit: Visit, inlinks: int) -> None:
        """Raises a URL's in-links, and those of the URLs that it redirects to."""
        while inlinks > visit.inlinks:
            visit.inlinks, visit.weight = inlinks, max(visit.weight, inlinks)
            self.settle(visit, visit.verdict)
            if visit.redirect_id is not None:
                visit = self.ledger.visit(visit.redirect_id)

    def reach(self, visit: Visit, role: Role, hops: int, via: Visit | None) -> None:
        """Takes a way to a URL if it is shorter, and passes the gain on to everything behind it."""
        ways = deque([(visit, role, hops, via)])
        while ways:
            visit, role, hops, via = ways.popleft()
            if (role, hops) >= (visit.role, visit.hops):
                continue
            visit.role, visit.hops, visit.via_id = role, hops, via.url_id if via else None
            self.reconsider(visit)
            if visit.redirect_id is not None:
                ways.appendleft((self.ledger.visit(visit.redirect_id), self.role_behind(visit), hops, visit))
            elif visit.state is State.CRAWLED:
                links = self.ledger.links_from(visit.url_id)
                ways.extend((self.ledger.visit(target), given, hops + 1, visit) for target, given in links)

    def role_behind(self, redirect: Visit) -> Role:
        """The role that a redirect gives its target. One that was merely checked adds no page to the crawl."""
        outside = self.atlas.scope.outside(self.atlas.origins[redirect.origin_id].host, redirect.is_seed)
        return max(redirect.role, Role.ASSET) if outside and self.settings.check_links else redirect.role

    def reconsider(self, visit: Visit) -> None:
        """Judges a URL again, after something that bears on it has changed."""
        verdict = visit.verdict if visit.state in SETTLED else self.atlas.judge(visit)
        if visit.http_status is not None and visit.state not in SETTLED:
            # It was checked, read as a sitemap or dropped: only becoming a page is worth another request,
            # or a dropped one's becoming a sitemap.
            dropped = (visit.detail or "").startswith(NOT_HTML)
            page = verdict.state in (State.QUEUED, State.HOP_LIMIT) and not (dropped and self.settings.html_only)
            if page or (dropped and verdict.task is Task.SITEMAP):
                visit.http_status, visit.tries = None, 0
            elif (
                visit.state is State.EXCLUDED
                or verdict.task is not None
                or verdict.state in (visit.state, State.FAILED)
            ):
                verdict = visit.verdict
        self.settle(visit, verdict)

    def settle(self, visit: Visit, verdict: Verdict) -> None:
        """The only place where a state changes, so that the frontier stays in step with the database."""
        self.ledger.save(visit)
        if visit.task is None and verdict.task is None:
            self._take(visit, verdict)
            return
        origin = self.atlas.origins[visit.origin_id]
        entry = self.entry(visit, verdict.task) if verdict.task is not None else None
        with self.lock:
            if visit.url_id in self.frontier.taken:
                return  # Its result will be judged.
            if visit.task is not None:
                self.frontier.remove(origin, visit.task, visit.url_id)
            if entry and verdict.task is not None:
                self.frontier.add(origin, verdict.task, entry)
        self._take(visit, verdict)

    def fail(self, visit: Visit, failure: Verdict) -> None:
        """Fails a URL, unless it may exist under another spelling that can be asked for."""
        status = visit.http_status
        if status in _OTHER_SPELLING_MAY_WORK and visit.next_spelling():
            verdict = self.atlas.judge(visit)
            if verdict.task is not None:
                self.settle(visit, verdict)
                return
        visit.http_status = status
        self.settle(visit, failure)

    def entry(self, visit: Visit, task: Task) -> Entry:
        conditional = task is Task.PAGE and not self.settings.refetch
        copy = self.ledger.copy(visit.url_id, self.settings.max_size) if conditional else None
        return Entry(-visit.weight, visit.hops, visit.found, visit.url_id, visit.spelling, visit.tries, copy)

    def sweep_soon(self, origins: Iterable[Origin]) -> None:
        self._to_sweep.update(dict.fromkeys(origins))

    def catch_up(self) -> None:
        """Does the sweeps and refills that are due. The caller holds no visit: see `CrawlWriter.trim`."""
        while self._to_sweep:
            for visit in self.ledger.sweep(self._to_sweep.popitem()[0].id, _OPEN):
                self.reconsider(visit)
        with self.lock:
            wants = [(lane, self.frontier.depth + lane.taken) for lane in self.frontier.hungry]
        for lane, count in wants:
            best = [self.entry(visit, lane.task) for visit in self.ledger.best(lane.origin.id, lane.task, count)]
            with self.lock:
                self.frontier.refill(lane, best)
            self.ledger.trim()

    def _create(
        self, url: str, spelling: str, role: Role, hops: int, via: Visit | None, facts: dict[str, int | None]
    ) -> Visit:
        visit = self.ledger.new_visit(url, self.atlas.origin(origin_of(url)).id)
        visit.role, visit.hops, visit.via_id = role, hops, via.url_id if via else None
        visit.keep_only(spelling)
        for name, value in facts.items():
            setattr(visit, name, value)
        self.settle(visit, self.atlas.judge(visit))
        return visit

    def _revisit(self, visit: Visit, spelling: str, role: Role, hops: int, via: Visit | None) -> None:
        if visit.state not in (State.CRAWLED, State.REDIRECTED) and visit.add_spelling(spelling):
            if visit.state is State.FAILED:
                self.fail(visit, visit.verdict)
            else:
                self.reconsider(visit)
        self.reach(visit, role, hops, via)

    def _take(self, visit: Visit, verdict: Verdict) -> None:
        self.atlas.errors += (verdict.state is State.FAILED) - (visit.state is State.FAILED)
        visit.take(verdict)
        if visit.is_seed and verdict.state not in (State.QUEUED, State.REDIRECTED):
            self.landed.add(visit.url_id)
