"""Records a redirect. Its target is admitted like a link's, unless the chain is a loop or too long.

A chain that comes back to its start is not always a loop. It may name another spelling, or it may be a *gate*:
a round of redirects that hands out a cookie, with which the first URL then answers.
"""

from collections import Counter

from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.records import Records
from pipecrawl.crawler.session import Session
from pipecrawl.model.exchange import Reply, Request, header
from pipecrawl.model.moment import Moment
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import State
from pipecrawl.model.visit import (
    EMBEDDED,
    FIRST,
    LEFT_OVER,
    MOVED_SEED,
    MOVED_TO_ANCHOR,
    PASSED_ON,
    STYLE_SHEET,
    Verdict,
    Visit,
)
from pipecrawl.model.wording import because
from pipecrawl.options.settings import Settings
from pipecrawl.web.urls import normalize, resolve, route_of, without_login

LONGEST_CHAIN = 20
MOST_COOKIE_ROUNDS = 3

_REDIRECTED = Verdict(State.REDIRECTED, because(Reason.REDIRECTED))
_LOOP = Verdict(State.FAILED, because(Reason.REDIRECT_LOOP), dead=True)
_TOO_LONG = Verdict(State.FAILED, because(Reason.TOO_MANY_REDIRECTS, limit=LONGEST_CHAIN))


def destination(reply: Reply, url: str) -> str | None:
    """Where a redirect points, as it is spelled; None if it names no http or https URL."""
    resolved = resolve(reply.location, url) if reply.location else None
    return resolved and without_login(resolved)


class Redirects:
    def __init__(self, settings: Settings, records: Records, graph: LinkGraph, session: Session) -> None:
        self._settings, self._records, self._graph, self._session = settings, records, graph, session
        self._sent: dict[int, int] = {}
        """For each URL that has redirected in this run: a hash of the cookies that it was requested with."""
        self._rounds: Counter[int] = Counter()

    def record(self, visit: Visit, request: Request, reply: Reply, now: Moment) -> None:
        graph, literal = self._graph, destination(reply, request.url)
        if literal and self._settings.renders:  # As in a browser, a Location without a fragment inherits it.
            literal += route_of(reply.location if reply.location and "#" in reply.location else request.url)
        target = normalize(literal, strip=self._settings.strip_param, routes=True) if literal else None
        if literal is None or target is None:
            cause = because(Reason.BAD_REDIRECT, location=reply.location or "an empty Location")
            graph.settle(visit, Verdict(State.FAILED, cause))
            return
        if visit.redirects >= LONGEST_CHAIN and target.url != visit.url:
            graph.settle(visit, _TOO_LONG)
            return
        self._sent[visit.url_id] = hash(header(request.headers, "cookie"))
        graph.settle(visit, _REDIRECTED)
        role, marks = graph.role_behind(visit), visit.marks & PASSED_ON
        end = graph.admit(*target, role, visit.hops, visit, visit.redirects + 1, visit.sitemap_of or None, marks)
        visit.redirect_id = end.url_id
        if "#" in (reply.location or ""):
            visit.marks |= MOVED_TO_ANCHOR
        graph.mark_asset(end, visit.marks & (EMBEDDED | STYLE_SHEET | LEFT_OVER))
        if visit.marks & MOVED_SEED:
            graph.mark_moved_seed(end)
        graph.credit(end, visit.inlinks)

        if end.gate and end is not visit and end.state is State.REDIRECTED and end.url_id not in self._sent:
            end.weight = FIRST  # Its cookie was lost with an earlier run, and every page here needs it.
            self._ask_again(end)
        elif visit in (chain := self._records.chain(end)):
            self._come_round(chain, literal, now)
        elif end.gate:
            self._try_with_new_cookies(visit, visit.spelling, now)
        if visit.gate:
            for turned_away in self._records.redirects_to(visit.url_id):
                self._try_with_new_cookies(turned_away, turned_away.spelling, now)

    def _come_round(self, chain: list[Visit], spelling: str, now: Moment) -> None:
        """The chain leads back to its first URL, which it names by this spelling."""
        if chain[0].switch_spelling(spelling):
            self._ask_again(chain[0])
        elif self._try_with_new_cookies(chain[0], spelling, now):
            for member in chain[1:]:
                member.gate = True
                self._records.save(member)
        else:
            self._graph.settle(chain[-1], _LOOP)

    def _try_with_new_cookies(self, visit: Visit, spelling: str, now: Moment) -> bool:
        sent = self._sent.get(visit.url_id, hash(header(self._session.headers_without_cookies(spelling), "cookie")))
        if (
            hash(header(self._session.headers(spelling, now), "cookie")) == sent
            or self._rounds[visit.url_id] >= MOST_COOKIE_ROUNDS
        ):
            return False
        self._rounds[visit.url_id] += 1
        visit.keep_only(spelling)
        self._ask_again(visit)
        return True

    def _ask_again(self, visit: Visit) -> None:
        visit.redirect_id = visit.http_status = None
        self._graph.settle(visit, self._graph.judge(visit))
