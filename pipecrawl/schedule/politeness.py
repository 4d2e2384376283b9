"""What a reply means for its host: pauses, back-off and outages."""

from pipecrawl.model.exchange import Fault, Reply
from pipecrawl.schedule import retry
from pipecrawl.schedule.hosts import Origin, Reservation


class Politeness:
    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._last_answer = float("-inf")
        self._lost: set[Origin] = set()
        """Origins that have answered, and can no longer be connected to."""

    def note(self, ticket: Reservation, reply: Reply, now: float, unix_now: float) -> None:
        origin, host = ticket.lane.origin, ticket.lane.origin.host
        last_try = ticket.entry.tries >= self._retries
        if reply.fault in retry.NO_CONNECTION:
            origin.failing_since = now if origin.failing_since is None else origin.failing_since
            # While known origins are lost and none answers, our own network may be down: blame no newcomer.
            doubt = bool(self._lost) and self._last_answer < origin.failing_since
            if origin.answered or (last_try and doubt):
                self._lose(origin, ticket, now)
                return
        elif reply.status is not None:
            origin.answered, origin.failing_since, self._last_answer = True, None, now
        if origin.probes and reply.fault is not Fault.EXCUSED:
            origin.probes, origin.probe_at = 0, now
            self._lost.discard(origin)

        if reply.status not in retry.OVERLOADED:
            host.refusals = 0
        elif host.paused_until <= now:  # Requests that were in flight together count once.
            host.refusals += 1
        asked = retry.retry_after(reply, unix_now)
        if asked:
            ticket.pause = asked
        elif reply.status in retry.OVERLOADED:
            ticket.pause = retry.back_off(max(1, host.refusals))
        elif retry.is_passing(reply) and not last_try:
            ticket.pause = retry.back_off(ticket.entry.tries + 1) / 2
        if ticket.pause:
            host.paused_until = max(host.paused_until, now + ticket.pause)

    def _lose(self, origin: Origin, ticket: Reservation, now: float) -> None:
        if origin.probe_at <= now:
            origin.probes += 1
            origin.probe_at = now + retry.back_off(origin.probes)
        if origin.answered:
            self._lost.add(origin)
        ticket.outage, ticket.pause = True, origin.probe_at - now
