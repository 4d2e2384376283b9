"""One request in libcurl's hands.

Always true:
- libcurl connects only to addresses that the guard allows, and looks up no name itself.
- The request goes out at most once, and only while the permit is current.
- The callbacks only note what has happened. All that can fail or take long is done in `advance`.
"""

import math
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import pycurl

from pipecrawl.errors import PipecrawlError
from pipecrawl.net import failure, head, preference, sockets
from pipecrawl.net.attempt import WORTH_DRAINING, Attempt
from pipecrawl.net.failure import Failure
from pipecrawl.net.sockets import Place
from pipecrawl.net.transport import Permit
from pipecrawl.net.via_curl import causes
from pipecrawl.net.via_curl.framing import framing_of
from pipecrawl.net.via_curl.handles import Endpoint, Handle, Route
from pipecrawl.options.settings import Settings

_SLICE = 0.002
"""Seconds of work on one body, after which the other transfers get their turn."""
_NEEDS_ADDRESSES = (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_URL_MALFORMAT)


class Transfer:
    def __init__(
        self, attempt: Attempt, handle: Handle, route: Route, permit: Permit, on_news: Callable[["Transfer"], None]
    ) -> None:
        self.attempt, self.handle, self._route, self._permit, self._on_news = attempt, handle, route, permit, on_news
        self.result: tuple[int, str] | None = None
        """libcurl's code and message, once it has finished."""
        self.is_sent = False
        """libcurl has been allowed to send it."""
        self._on_sent = attempt.download.on_sent
        self._has_opened = self._is_held = self._wants_addresses = False
        self._given_addresses_at = -math.inf
        self._places: dict[Endpoint, list[Place]] = {}
        self._refused: str | None = None
        """An address that the guard has refused."""
        self._trouble: Failure | PipecrawlError | None = None
        """Why a callback has stopped libcurl."""
        self._head, self._lines, self._pieces = head.Head(), deque[bytes](), list[bytes]()
        self._steps: Iterator[None] | None = None
        self._drained = 0
        handle.setopt(pycurl.RESOLVER_START_FUNCTION, self._before_look_up)
        handle.setopt(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        handle.setopt(pycurl.PREREQFUNCTION, self._before_sending)
        handle.setopt(pycurl.HEADERFUNCTION, self._take_line)
        handle.setopt(pycurl.WRITEFUNCTION, self._take_piece)

    # libcurl's callbacks

    def _before_look_up(self, *_: object) -> int:
        """Its resolver cannot tell a name that does not exist from a name server that is down, so it is stopped."""
        self._wants_addresses = bool(self._route.names)
        return int(self._is_resent() or self._wants_addresses)

    def _open_socket(self, _purpose: int, place: Any) -> socket.socket | int:
        if self._is_resent() or not self._is_allowed(place.addr[0]):
            return int(pycurl.SOCKET_BAD)
        self._has_opened = True
        try:
            return socket.socket(place.family, place.socktype, place.protocol)
        except OSError as error:
            meaning = sockets.no_connection(error, self._route.peer.host, bool(self._route.proxy))
            if isinstance(meaning, PipecrawlError):  # Any other, such as a lack of IPv6, concerns only this address.
                self._trouble = meaning
            return int(pycurl.SOCKET_BAD)

    def _before_sending(self, address: str, _local_address: str, port: int, _local_port: int) -> int:
        """The guard judges here too, since the connection may be one that another request has made."""
        if self._is_resent() or not self._is_allowed(address):
            return int(pycurl.PREREQFUNC_ABORT)
        self._is_held = not self._permit.is_current()
        if self._is_held:
            return int(pycurl.PREREQFUNC_ABORT)
        attempt = self.attempt
        self.is_sent, self._trouble = True, None
        attempt.peer, attempt.unproven = (address, port), not self._has_opened
        attempt.zone = None if self._route.proxy else sockets.zone_at(address)
        places = self._places.get(self._route.peer, [])
        for place in places:
            if place[4][0] == address:
                preference.remember(places, place)
        if self._on_sent:
            self._on_news(self)
        return int(pycurl.PREREQFUNC_OK)

    def _take_line(self, line: bytes) -> None:
        if self.is_sent:  # The lines before that are a proxy's answer to CONNECT.
            self._lines.append(line)
            self._on_news(self)

    def _take_piece(self, piece: bytes) -> None:
        self._pieces.append(piece)
        self._on_news(self)

    def _is_resent(self) -> bool:
        """When a used connection dies, libcurl sends the request again. That would ignore the host's delay."""
        if self.is_sent:
            self._trouble = failure.connection_lost()
        return self.is_sent

    def _is_allowed(self, address: str) -> bool:
        if self._route.proxy or sockets.zone_at(address) in self.attempt.request.zones:
            return True
        self._refused = self._refused or address
        return False

    # Before the request goes out

    @property
    def must_wait(self) -> bool:
        """libcurl has stopped for something that `wait` will bring. It can then begin again."""
        if self.is_sent or self.result is None:
            return False
        lacks_addresses = self._wants_addresses or (bool(self._route.names) and self.result[0] in _NEEDS_ADDRESSES)
        # If it has only just been given them, more will not help.
        return self._is_held or (lacks_addresses and time.monotonic() > self._given_addresses_at + 1)

    def wait(self) -> None:
        """It blocks, so it runs in a thread of its own. That leaves the handle alone, which may have moved on."""
        if self._is_held:
            if not self._permit.wait():
                raise failure.not_permitted()
            return
        for name in self._route.names:
            try:
                self._places[name] = sockets.look_up(*name)
            except (OSError, UnicodeError) as error:
                is_proxy = bool(self._route.proxy) and name == self._route.peer
                raise sockets.no_connection(error, name.host, is_proxy) from None

    def begin_again(self) -> None:
        if self._places:
            self._given_addresses_at = time.monotonic()
        self.result, self._has_opened, self._is_held, self._wants_addresses = None, False, False, False
        # With the plus, libcurl forgets an entry after a while, as it does those that it has looked up itself.
        entries = [
            f"+{name}:{','.join(place[4][0] for place in preference.in_order(places))}".encode()
            for name, places in self._places.items()
        ]
        self.handle.setopt(pycurl.RESOLVE, entries)

    # From then on

    def announce(self) -> None:
        """Calls `on_sent` if libcurl has written the last byte of the request, which may take it more than one go."""
        if not (self._on_sent and self.is_sent):
            return
        if self._lines or self.handle.getinfo(pycurl.POSTTRANSFER_TIME_T) > 0:
            self._on_sent()
            self._on_sent = None

    @property
    def is_behind(self) -> bool:
        """More has come than `advance` has dealt with."""
        return self._steps is not None

    def advance(self, settings: Settings) -> bool:
        """Deals with what has come, for a short while. True if it has ended well. Raises if it has failed."""
        attempt = self.attempt
        if not self._head.is_whole and not self._read_head():
            if self.result:
                raise self._failure(*self.result, settings)
            return False
        if not attempt.body:
            self._drained += sum(map(len, self._pieces))
            self._pieces.clear()
            return self.result is not None or attempt.reply.ok or self._drained > WORTH_DRAINING
        until = time.monotonic() + _SLICE
        while not attempt.body.is_complete and (self._steps or self._pieces):
            if not self._steps:
                self._steps = attempt.body.feed(b"".join(self._pieces))
                self._pieces.clear()
            for _ in self._steps:
                if time.monotonic() > until:
                    return False
            self._steps = None
        if attempt.body.is_complete:
            return True
        if self.result and not causes.is_plain_close(*self.result, self.handle):
            raise self._failure(*self.result, settings)
        return self.result is not None

    def lateness(self, settings: Settings) -> Failure | PipecrawlError | None:
        """What it means that the deadline has passed. None if only an unwanted body is still missing."""
        if self._head.is_whole and not self.attempt.body:
            return None
        is_connected = self.is_sent or (self.result is None and self.handle.getinfo(pycurl.NUM_CONNECTS) > 0)
        if is_connected or self._is_held or self.attempt.is_silent:
            return failure.timed_out(settings.timeout)
        return sockets.no_connection(TimeoutError(), self._route.peer.host, bool(self._route.proxy))

    def release(self) -> None:
        """Frees what is large, since the handle keeps this object until it is used again."""
        self._steps, self._pieces = None, []

    def _read_head(self) -> bool:
        attempt, read = self.attempt, self._head
        if self._lines or self._pieces:
            attempt.answer_began()
        if self.result and causes.is_second_location(self.result[1]):
            self._lines.append(b"\n")  # The first one counts, and it has come.
        while self._lines and not read.is_whole:
            read.add(self._lines.popleft())
            attempt.unproven = attempt.unproven and not read.has_begun
        if read.is_whole:
            attempt.take_head(read.status, tuple(read.fields), framing_of)
        elif self._pieces:
            start = self._pieces[0][:100].decode("latin-1")
            raise head.not_http(start.partition("\n")[0].rstrip("\r") or start)
        return read.is_whole

    def _failure(self, code: int, message: str, settings: Settings) -> Failure | PipecrawlError:
        if self._trouble:
            return self._trouble
        if self._refused and not (self._has_opened or self.is_sent):
            return sockets.refused(self._route.peer.host, self._refused)
        if self.is_sent and causes.is_plain_close(code, message, self.handle):
            return failure.connection_lost()
        if code in causes.HTTP2_ERRORS:
            self.attempt.unproven = True  # So it is excused once, and repeated with HTTP/1.1.
        return causes.name_cause(code, message, self.handle, self._route, settings)
