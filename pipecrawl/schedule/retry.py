"""When to ask again, and how long to leave a host alone."""

from pipecrawl.model.exchange import Fault, Reply, header_values
from pipecrawl.schedule.hosts import Reservation
from pipecrawl.web.dates import http_date

LONGEST_WAIT = 300
"""A host that asks for more seconds than this between requests is given up."""
OVERLOADED = (429, 503)
NO_CONNECTION = (Fault.UNREACHABLE, Fault.NO_SUCH_HOST, Fault.CUT_BY_OUTAGE)


def is_passing(reply: Reply) -> bool:
    if reply.fault:
        return reply.fault is Fault.BROKEN or reply.fault in NO_CONNECTION
    return reply.status in (429, 502, 503, 504)


def tries_for_another_go(ticket: Reservation, reply: Reply, retries: int) -> int | None:
    """If the request is to be made again: how many tries it has then used up."""
    if ticket.outage or reply.fault is Fault.EXCUSED:
        return ticket.entry.tries
    return ticket.entry.tries + 1 if is_passing(reply) and ticket.entry.tries < retries else None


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
