"""The threads that each take one GET request from its URL to a whole body in a file or a named failure."""

import threading
import warnings
from contextlib import closing, suppress
from queue import SimpleQueue

from urllib3 import BaseHTTPResponse
from urllib3.exceptions import InsecureRequestWarning

from pipecrawl.errors import PipecrawlError
from pipecrawl.model.exchange import Reply
from pipecrawl.net import decoding, sockets
from pipecrawl.net.attempt import WORTH_DRAINING, Attempt
from pipecrawl.net.body import Body
from pipecrawl.net.transport import Download, Permit, Spawn
from pipecrawl.net.via_requests import context
from pipecrawl.net.via_requests.adapter import Adapter
from pipecrawl.net.via_requests.causes import name_cause
from pipecrawl.options.settings import Settings

_MOST_IDLE = 1000


class Client:
    """It starts a thread whenever a download finds none idle, up to --threads."""

    def __init__(self, settings: Settings, spawn: Spawn, permit: Permit) -> None:
        self._settings, self._spawn, self._permit = settings, spawn, permit
        self._most_threads, most_idle = sockets.capacity(settings.threads, _MOST_IDLE)
        self._adapter = Adapter(settings, most_idle)
        self._waiting: SimpleQueue[Download | None] = SimpleQueue()
        self._counting, self._ended = threading.Lock(), threading.Semaphore(0)
        self._threads = self._unfinished = 0
        self._is_closed = False
        if settings.insecure:
            warnings.simplefilter("ignore", InsecureRequestWarning)

    def submit(self, download: Download) -> None:
        with self._counting:
            self._unfinished += 1
            if self._threads < min(self._unfinished, self._most_threads) and not self._is_closed:
                self._spawn(self._serve)
                self._threads += 1
        self._waiting.put(download)

    def close(self) -> None:
        with self._counting:
            self._is_closed = True
        self._waiting.put(None)
        for _ in range(self._threads):
            self._ended.acquire()
        self._adapter.close()

    def _serve(self) -> None:
        context.permit.set(self._permit)
        try:
            while (download := self._waiting.get()) and self._permit.wait() and not self._is_closed:
                outcome = self._fetch(Attempt(download, self._settings))
                with self._counting:
                    self._unfinished -= 1
                download.on_done(outcome)
            self._waiting.put(None)  # Wakes the next one.
        finally:
            self._ended.release()

    def _fetch(self, attempt: Attempt) -> Reply | PipecrawlError:
        context.current.set(attempt)
        try:
            with closing(self._adapter.get(attempt.request)) as response:
                raw = response.raw
                attempt.take_head(raw.status, tuple(raw.headers.iteritems()))
                if attempt.body:
                    _read(raw, attempt.body)
                elif not attempt.reply.ok and (raw.length_remaining or 0) < WORTH_DRAINING:
                    with suppress(Exception):
                        raw.read(WORTH_DRAINING, decode_content=False)
                return attempt.success()
        except PipecrawlError as error:
            attempt.discard()
            return error
        except Exception as error:
            return attempt.failure(name_cause(error, self._settings.timeout))


def _read(raw: BaseHTTPResponse, body: Body) -> None:
    while not body.is_complete and (chunk := raw.read(decoding.CHUNK, decode_content=False)):
        for _ in body.feed(chunk):
            pass
        if raw.length_remaining == 0:
            return
