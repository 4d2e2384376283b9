"""What a reply means for its host: pauses, back-off and outages."""

import math
from collections.abc import Callable

from pipecrawl.model.events import Note
from pipecrawl.model.exchange import Fault, Reply
from pipecrawl.model.moment import Moment
from pipecrawl.model.text import timestamp
from pipecrawl.schedule import retry
from pipecrawl.schedule.hosts import LONGEST_WAIT, Origin
from pipecrawl.schedule.queues import Reservation


class Politeness:
    def __init__(self, retries: int, tell: Callable[[Note], None]) -> None:
        self._retries, self._tell = retries, tell
        self._last_answer = -math.inf
        self._lost: set[Origin] = set()
        """Origins that have answered before, and can no longer be connected to."""

    def note(self, reservation: Reservation, reply: Reply, now: Moment) -> None:
        """Sets the reservation's `outage` and `pause`, and makes the origin or the host wait that long."""
        origin, host = reservation.origin, reservation.origin.host
        if reply.fault in retry.NO_CONNECTION and self._is_outage(reservation, now.monotonic):
            self._lose(reservation, reply, now.monotonic)
        else:
            self._recover(origin, reply, now.monotonic)
            self._pause(reservation, reply, now)
        if 0 < reservation.pause <= LONGEST_WAIT and not host.given_up:
            host.outage = reservation.outage
            host.waiting = f"outage: {reply.cause.detail}" if host.outage else reply.cause.detail
            host.waiting_until = timestamp(now.unix + max(reservation.pause, host.paused_until - now.monotonic))

    def _is_outage(self, reservation: Reservation, now: float) -> bool:
        """Whether a failure to connect is to be waited out, instead of counting against the URL."""
        origin = reservation.origin
        if origin.failing_since is None:
            origin.failing_since = now
        # While known origins are lost and none answers, our own network may be down, so a new one is not blamed.
        network_down = bool(self._lost) and self._last_answer < origin.failing_since
        return origin.answered or (network_down and reservation.entry.tries >= self._retries)

    def _lose(self, reservation: Reservation, reply: Reply, now: float) -> None:
        origin = reservation.origin
        if not origin.probes:
            self._tell(Note(f"Lost {origin.text} ({reply.cause.detail}). Its URLs wait for it to return.", True))
        if origin.probe_at <= now:
            origin.probes += 1
            origin.probe_at = now + retry.back_off(origin.probes)
        if origin.answered:
            self._lost.add(origin)
        reservation.outage, reservation.pause = True, origin.probe_at - now

    def _recover(self, origin: Origin, reply: Reply, now: float) -> None:
        if reply.status is not None:
            origin.answered, origin.failing_since, self._last_answer = True, None, now
        if origin.probes and reply.fault is not Fault.EXCUSED:
            origin.probes, origin.probe_at = 0, now
            self._lost.discard(origin)
            if reply.status is not None:
                self._tell(Note(f"{origin.text} is back."))

    def _pause(self, reservation: Reservation, reply: Reply, now: Moment) -> None:
        host, tries = reservation.origin.host, reservation.entry.tries
        if reply.status not in retry.OVERLOADED:
            host.refusals = 0
        elif host.paused_until <= now.monotonic:  # Requests that were in flight together count once.
            host.refusals += 1
        if asked := retry.retry_after(reply, now.unix):
            reservation.pause = asked
        elif reply.status in retry.OVERLOADED:
            reservation.pause = retry.back_off(max(1, host.refusals))
        elif retry.is_transient(reply) and tries < self._retries:
            reservation.pause = retry.back_off(tries + 1) / 2
        if reservation.pause:
            host.paused_until = max(host.paused_until, now.monotonic + reservation.pause)
