"""One GET request, from its URL to a whole body in a file or a named failure."""

import hashlib
import re
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from requests import PreparedRequest, Response
from requests.structures import CaseInsensitiveDict
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import InsecureRequestWarning

from pipecrawl.errors import PipecrawlError
from pipecrawl.model.exchange import Fault, Reply, Request, header
from pipecrawl.model.reasons import Reason
from pipecrawl.model.tasks import TRAITS, Traits
from pipecrawl.model.wording import because, because_of_silence, because_of_status, because_of_type
from pipecrawl.net import decoding, sockets
from pipecrawl.net.adapter import Adapter
from pipecrawl.net.attempt import Attempt, Failure, current
from pipecrawl.net.causes import name_cause
from pipecrawl.options.settings import Settings
from pipecrawl.web import media
from pipecrawl.web.urls import origin_of

_RESERVED_FILES = 48
_MOST_IDLE = 1000
_WORTH_DRAINING = 64 * 1024
_WHOLE_RANGE = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")


class Client:
    """Shared by the threads of one process."""

    def __init__(self, settings: Settings, before_send: Callable[[], None] = lambda: None) -> None:
        """`before_send` is called once a connection is ready, and may hold the request back or raise Failure."""
        self._settings, self._before_send = settings, before_send
        files = sockets.file_allowance() - _RESERVED_FILES
        self.threads = max(1, min(settings.threads, files // 3))
        """How many requests may run at once: each holds a socket and a file."""
        self._adapter = Adapter(settings, most_idle=min(_MOST_IDLE, files - 2 * self.threads))
        self._headers = {
            "User-Agent": settings.user_agent,
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": decoding.ACCEPTED,
        }
        if settings.insecure:
            warnings.simplefilter("ignore", InsecureRequestWarning)

    def fetch(self, request: Request, file: Path, on_sent: Callable[[], None] = lambda: None) -> Reply:
        """`file` exists afterwards only if the reply is `ok`. It raises only if this machine is at fault."""
        began = time.time(), time.monotonic()
        attempt = Attempt(request, began[1] + self._settings.timeout, self._before_send, on_sent)
        if request.silence is not None and request.silence <= self._settings.timeout:
            attempt.deadline, attempt.later_deadline = began[1] + request.silence, attempt.deadline
        current.set(attempt)
        reply, traits = Reply(), TRAITS[request.task]
        try:
            with closing(self._send(request)) as response:
                raw = response.raw
                if raw.status == 407:  # Only a proxy says this, so neither the status nor the headers are the site's.
                    raise Failure(Fault.FINAL, because_of_status(raw.status, Reason.PROXY_ERROR))
                reply = Reply(raw.status, tuple(raw.headers.iteritems()), zone=attempt.zone)
                if reply.ok and traits.format:
                    reply = self._download(raw, reply, traits, file)
                elif not reply.ok:
                    _drain(raw, attempt)
                return reply._replace(seconds=round(time.monotonic() - began[1], 6))
        except Exception as error:
            with suppress(OSError):
                file.unlink()
            if isinstance(error, PipecrawlError):
                raise
            fault, cause = name_cause(error, self._settings.timeout)
            if attempt.later_deadline is not None and cause.reason is Reason.TIMEOUT:
                return Reply(fault=Fault.SILENT, error=because_of_silence(request.silence or 0))
            return reply._replace(fault=self._blame(fault, attempt, began), error=cause, zone=attempt.zone)

    def close(self) -> None:
        self._adapter.close()

    def _send(self, request: Request) -> Response:
        # Built by hand and sent through the adapter: a Session would requote the URL and read redirects.
        prepared = PreparedRequest()
        prepared.method, prepared.url = "GET", request.url
        prepared.headers = CaseInsensitiveDict([*self._headers.items(), *request.headers])
        proxies = self._adapter.proxies_for(origin_of(request.url))
        return self._adapter.send(prepared, stream=True, timeout=self._settings.timeout, proxies=proxies)

    def _download(self, raw: BaseHTTPResponse, reply: Reply, traits: Traits, file: Path) -> Reply:
        content_type = header(reply.headers, "content-type")
        html_only = self._settings.html_only and traits.is_page
        if html_only and not media.may_be_html(content_type):
            raise Failure(Fault.UNWANTED, because_of_type(content_type))
        digest, size, html = hashlib.sha256(), 0, False
        with _Writer(file) as writer:
            for chunk in self._body(raw, reply, traits):
                if not size:
                    html = media.is_html(content_type, chunk)
                    if html_only and not html:
                        raise Failure(Fault.UNWANTED, because_of_type(content_type))
                size += len(chunk)
                digest.update(chunk)
                writer.write(chunk)
                if traits.enough_bytes and size > traits.enough_bytes:
                    break
        return reply._replace(size=size, sha256=digest.hexdigest(), html=html)

    def _body(self, raw: BaseHTTPResponse, reply: Reply, traits: Traits) -> Iterator[bytes]:
        if reply.status == 206:
            span = _WHOLE_RANGE.fullmatch(header(reply.headers, "content-range") or "")
            if not span or int(span[1]) + 1 != int(span[2]):
                raise Failure(Fault.FINAL, because(Reason.PARTIAL_CONTENT))
        cap = traits.max_bytes or self._settings.max_size
        encoding = header(reply.headers, "content-encoding")
        if transfer := header(reply.headers, "transfer-encoding"):
            encoding = ", ".join(filter(None, (encoding, *decoding.beneath_chunks(transfer))))
        chunks = _chunks(raw)
        if encoding:
            chunks = decoding.decode(chunks, encoding, cap)
        elif not traits.enough_bytes and (raw.length_remaining or 0) > cap:
            raise decoding.too_large(cap)
        return decoding.capped(chunks, cap)

    def _blame(self, fault: Fault, attempt: Attempt, began: tuple[float, float]) -> Fault:
        """The fault to report. A URL is not blamed for this machine's sleep, a stale connection or an outage."""
        waited, awake = time.time() - began[0], time.monotonic() - began[1]
        slept = waited - awake > 1 or awake > self._settings.timeout + 1
        stale = attempt.unproven and awake < self._settings.timeout
        if not attempt.request.repeat and (stale or (slept and fault in (Fault.BROKEN, Fault.UNREACHABLE))):
            return Fault.EXCUSED
        # With tries left, the next one shows whether an outage broke this one.
        doubtful = fault is Fault.BROKEN and attempt.request.last_try
        if doubtful and attempt.peer and not sockets.is_reachable(attempt.peer, min(self._settings.timeout, 5)):
            return Fault.CUT_BY_OUTAGE
        return fault


class _Writer:
    """A file that raises PipecrawlError, so that a full disk stops the crawl instead of failing the URL."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> "_Writer":
        try:
            self._file = self._path.open("wb", buffering=0)
        except OSError as error:
            raise self._trouble(error) from None
        return self

    def write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise self._trouble(error) from None

    def __exit__(self, *_: object) -> None:
        try:
            self._file.close()
        except OSError as error:
            raise self._trouble(error) from None

    def _trouble(self, error: OSError) -> PipecrawlError:
        return PipecrawlError(f"Cannot write a page to {self._path.parent}: {error.strerror}. Check the free space.")


def _chunks(raw: BaseHTTPResponse) -> Iterator[bytes]:
    while chunk := raw.read(decoding.CHUNK, decode_content=False):
        yield chunk
        if raw.length_remaining == 0:
            return


def _drain(raw: BaseHTTPResponse, attempt: Attempt) -> None:
    """Reads a short and prompt unwanted body, since that keeps the connection usable."""
    if (raw.length_remaining or 0) < _WORTH_DRAINING:
        attempt.deadline = min(attempt.deadline, time.monotonic() + 1)
        with suppress(Exception):
            raw.read(_WORTH_DRAINING, decode_content=False)
