"""Making a connection: the name is resolved once, and the guard judges the very address that is used."""

import socket
import threading
from concurrent.futures import Future

from pipecrawl.model.zones import EVERY_ZONE, Zone
from pipecrawl.net import sockets
from pipecrawl.net.attempt import Attempt
from pipecrawl.net.sockets import Place
from pipecrawl.net.via_requests.racing import connect_to_any
from pipecrawl.web.addresses import zone_of


def connect(host: str, port: int, attempt: Attempt, proxy: bool) -> tuple[socket.socket, Zone]:
    zones = EVERY_ZONE if proxy else attempt.request.zones
    try:
        places = {place: sockets.zone_at(place[4][0]) for place in _look_up(host, port, attempt)}
        allowed = [place for place, zone in places.items() if zone in zones]
        if not allowed:
            raise sockets.refused(host, next(iter(places))[4][0])
        sock, place = connect_to_any(allowed, attempt)
        return sock, places[place]
    except (OSError, UnicodeError) as error:
        if isinstance(error, TimeoutError) and error.errno is None and attempt.is_silent:
            raise  # The request's `silence` ran out, which does not show that the host is unreachable.
        raise sockets.no_connection(error, host, proxy) from None


def _look_up(host: str, port: int, attempt: Attempt) -> list[Place]:
    if zone_of(host):
        return sockets.look_up(host, port)
    answer: Future[list[Place]] = Future()

    def ask() -> None:
        try:
            answer.set_result(sockets.look_up(host, port))
        except Exception as error:
            answer.set_exception(error)

    # The resolver takes no time-out, so it gets a thread that can be left behind.
    threading.Thread(target=ask, daemon=True).start()
    return answer.result(attempt.remaining())
