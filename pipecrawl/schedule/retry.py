"""When to ask again, and how long to leave a host alone."""

from pipecrawl.model.exchange import TRANSIENT, Fault, Reply, header_values
from pipecrawl.schedule.queues import Reservation
from pipecrawl.web.dates import http_date

OVERLOADED = (429, 503)
NO_CONNECTION = (Fault.UNREACHABLE, Fault.NO_SUCH_HOST, Fault.CUT_BY_OUTAGE)


class Retries:
    """Remembers which URLs have been spared a failure, so that none is spared for ever."""

    def __init__(self, retries: int) -> None:
        self._retries = retries
        self._excused: set[int] = set()
        self._cut_by_outage: set[int] = set()
        """If an outage cuts one of these again, it is the URL that brings its server down."""

    def prepare(self, reservation: Reservation) -> None:
        key, tries = reservation.entry.key, reservation.entry.tries
        reservation.repeat = tries > 0 or key in self._excused
        reservation.last_try = tries >= self._retries and key not in self._cut_by_outage

    def note(self, reservation: Reservation, reply: Reply) -> None:
        key = reservation.entry.key
        (self._excused.add if reply.fault is Fault.EXCUSED else self._excused.discard)(key)
        if reply.fault is Fault.CUT_BY_OUTAGE:
            self._cut_by_outage.add(key)


def is_transient(reply: Reply) -> bool:
    if reply.fault:
        return reply.fault is Fault.BROKEN or reply.fault in NO_CONNECTION
    return reply.status in TRANSIENT


def next_try(reservation: Reservation, reply: Reply, retries: int) -> int | None:
    """If the request is to be made again: how many tries it has then used up."""
    if reservation.spared or reply.fault in (Fault.EXCUSED, Fault.SILENT):
        return reservation.entry.tries
    if reservation.shared:
        return None  # The resource has had the retries.
    return reservation.entry.tries + 1 if is_transient(reply) and reservation.entry.tries < retries else None


def is_dead(reply: Reply) -> bool:
    return reply.fault is Fault.NO_SUCH_HOST or reply.status in (404, 410)


def back_off(failures: int) -> float:
    """Seconds to wait after so many failures in a row."""
    return float(min(30, 2 ** min(failures - 1, 5)))


def retry_after(reply: Reply, unix_now: float) -> float | None:
    """The seconds that a refusal or a redirect asks for, if it makes sense."""
    asked = header_values(reply.headers, "retry-after") if (reply.status or 0) >= 300 else []
    if not asked:
        return None
    if asked[0].isascii() and asked[0].replace(".", "", 1).isdigit():
        return min(float(asked[0]), 1e9)
    until = http_date(asked[0])
    # Against the server's own clock, which may differ from ours.
    sent = next(filter(None, map(http_date, header_values(reply.headers, "date"))), unix_now)
    return min(until - sent, 1e9) if until and until > sent else None
