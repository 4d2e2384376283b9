"""Recording a redirect: its target takes the one way in, unless the chain is a loop or too long."""

from collections import Counter
from collections.abc import Callable

from pipecrawl.core.exchange import Reply
from pipecrawl.core.hosts import Ticket
from pipecrawl.core.states import Role, State
from pipecrawl.core.text import printable
from pipecrawl.core.urls import normalize, resolve, without_login
from pipecrawl.core.visit import Verdict, Visit
from pipecrawl.pipeline.storage.admission import Admission

LONGEST_CHAIN = 20
MOST_COOKIE_ROUNDS = 3

_LOOP = Verdict(State.FAILED, "redirect loop", dead=True)


def destination(reply: Reply, url: str) -> str | None:
    """Where a redirect points, as it is spelled; None if it names no http or https URL."""
    resolved = resolve(reply.location, url) if reply.location else None
    return resolved and without_login(resolved)


class Redirects:
    def __init__(self, admission: Admission, cookie_for: Callable[[str], str]) -> None:
        self._admission, self._ledger, self._cookie_for = admission, admission.ledger, cookie_for
        self._sent: dict[int, int] = {}
        """A hash of the cookies that each redirected URL was requested with, if any."""
        self._rounds: Counter[int] = Counter()

    def record(self, visit: Visit, ticket: Ticket, reply: Reply) -> None:
        admission = self._admission
        literal = destination(reply, ticket.entry.spelling)
        target = normalize(literal, strip=admission.settings.strip_param) if literal else None
        if literal is None or target is None:
            where = (
                f"to {reply.location[:200]}, which is no http or https URL" if reply.location else "without a Location"
            )
            admission.settle(visit, Verdict(State.FAILED, printable(f"a redirect {where}")))
            return
        if ticket.cookie:
            self._sent[visit.url_id] = hash(ticket.cookie)
        if target.url == visit.url:
            if visit.switch_spelling(literal):
                admission.settle(visit, admission.atlas.judge(visit))
            elif not self._reopen(visit, literal):
                visit.redirect_id = visit.url_id
                admission.settle(visit, _LOOP)
            return
        if visit.redirects >= LONGEST_CHAIN:
            admission.settle(visit, Verdict(State.FAILED, f"more than {LONGEST_CHAIN} redirects in a row"))
            return
        admission.settle(visit, Verdict(State.REDIRECTED))
        facts = {"redirects": visit.redirects + 1, "sitemap_of": visit.sitemap_of}
        end = admission.admit(target.url, target.spelling, visit.role, visit.hops, visit, **facts)
        visit.redirect_id = end.url_id
        if self._leads_to(end, visit) and not self._reopen(end, target.spelling):
            admission.settle(visit, _LOOP)
        admission.credit(end, visit.inlinks)
        if visit.sitemap_of is not None and end.sitemap_of is None and end.role is not Role.PAGE:
            end.sitemap_of = visit.sitemap_of
            admission.reconsider(end)

    def _leads_to(self, start: Visit, goal: Visit) -> bool:
        passed = set()
        while start is not goal and start.redirect_id is not None and start not in passed:
            passed.add(start)
            start = self._ledger.visit(start.redirect_id)
        return start is goal

    def _reopen(self, visit: Visit, spelling: str) -> bool:
        """A chain has come back to this URL: asks again if it would now get other cookies."""
        cookie = self._cookie_for(spelling)
        if hash(cookie) == self._sent.get(visit.url_id, hash("")) or self._rounds[visit.url_id] >= MOST_COOKIE_ROUNDS:
            return False
        self._rounds[visit.url_id] += 1
        visit.spellings, visit.turn = spelling if spelling != visit.url else None, 0
        visit.redirect_id = visit.http_status = None
        self._admission.settle(visit, self._admission.atlas.judge(visit))
        return True
