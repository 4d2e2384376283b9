"""Recording a redirect: its target takes the one way in, unless the chain is a loop or too long."""

from collections import Counter
from collections.abc import Callable

from pipecrawl.crawler.graph import Admission
from pipecrawl.model.exchange import Reply
from pipecrawl.model.states import State
from pipecrawl.model.text import printable
from pipecrawl.model.visit import FIRST, Verdict, Visit
from pipecrawl.schedule.hosts import Reservation
from pipecrawl.web.urls import normalize, resolve, without_login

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
        """For each URL that has redirected in this run: a hash of the cookies that it was requested with."""
        self._rounds: Counter[int] = Counter()

    def record(self, visit: Visit, ticket: Reservation, reply: Reply) -> None:
        admission = self._admission
        literal = destination(reply, ticket.entry.spelling)
        target = normalize(literal, strip=admission.settings.strip_param) if literal else None
        if literal is None or target is None:
            where = (
                f"to {reply.location[:200]}, which is no http or https URL" if reply.location else "without a Location"
            )
            admission.settle(visit, Verdict(State.FAILED, printable(f"a redirect {where}")))
            return
        if visit.redirects >= LONGEST_CHAIN and target.url != visit.url:
            admission.settle(visit, Verdict(State.FAILED, f"more than {LONGEST_CHAIN} redirects in a row"))
            return
        self._sent[visit.url_id] = hash(ticket.cookie)
        admission.settle(visit, Verdict(State.REDIRECTED))
        facts = {"redirects": visit.redirects + 1, "sitemap_of": visit.sitemap_of or None}
        end = admission.admit(target.url, target.spelling, admission.role_behind(visit), visit.hops, visit, **facts)
        visit.redirect_id = end.url_id
        admission.credit(end, visit.inlinks)

        if end.gate and end is not visit and end.state is State.REDIRECTED and end.url_id not in self._sent:
            end.weight = FIRST  # Its cookie was lost with an earlier run, and every page here needs it.
            self._ask_again(end)
        elif visit in (chain := self._ledger.chain(end)):
            self._come_round(chain, literal)
        elif end.gate:
            self._try_with_new_cookies(visit, visit.spelling)
        if visit.gate:
            for turned_away in self._ledger.redirects_to(visit.url_id):
                self._try_with_new_cookies(turned_away, turned_away.spelling)

    def _come_round(self, chain: list[Visit], spelling: str) -> None:
        """The chain leads back to its first URL. That is a loop, unless it is spelled anew or has new cookies."""
        if chain[0].switch_spelling(spelling):
            self._ask_again(chain[0])
        elif self._try_with_new_cookies(chain[0], spelling):
            for member in chain[1:]:
                member.gate = True
                self._ledger.save(member)
        else:
            self._admission.settle(chain[-1], _LOOP)

    def _try_with_new_cookies(self, visit: Visit, spelling: str) -> bool:
        unchanged = hash(self._cookie_for(spelling)) == self._sent.get(visit.url_id, hash(""))
        if unchanged or self._rounds[visit.url_id] >= MOST_COOKIE_ROUNDS:
            return False
        self._rounds[visit.url_id] += 1
        visit.keep_only(spelling)
        self._ask_again(visit)
        return True

    def _ask_again(self, visit: Visit) -> None:
        visit.redirect_id = visit.http_status = None
        self._admission.settle(visit, self._admission.atlas.judge(visit))
