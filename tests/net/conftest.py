import os
import socket
import threading
from concurrent.futures import Future
from importlib.util import find_spec

import pytest

from pipecrawl.model.exchange import Request
from pipecrawl.model.tasks import Task
from pipecrawl.model.zones import EVERY_ZONE
from pipecrawl.net.transport import Download, open_transport
from pipecrawl.options.settings import Settings


class Fetcher:
    """Calling it makes one request and waits for the reply."""

    def __init__(self, file, permit=None, **options):
        self.file, self._pending = file, []
        self.client = open_transport(Settings(**options), self._spawn, permit)

    def __call__(self, url, *arguments, **flags):
        self.file.unlink(missing_ok=True)
        return self.begin(url, *arguments, **flags).result(30)

    def begin(self, url, task=Task.PAGE, headers=(), zones=EVERY_ZONE, file=None, on_sent=None, **flags):
        future = Future()
        self._pending.append(future)

        def on_done(outcome):
            (future.set_exception if isinstance(outcome, Exception) else future.set_result)(outcome)

        request = Request(url, task, headers, zones, **flags)
        self.client.submit(Download(request, file or self.file, on_sent, on_done))
        return future

    @property
    def body(self):
        return self.file.read_bytes() if self.file.exists() else None

    def _spawn(self, work):
        def guarded():
            try:
                work()
            except Exception as error:
                for future in self._pending:
                    if not future.done():
                        future.set_exception(error)
                raise

        threading.Thread(target=guarded, daemon=True).start()


@pytest.fixture(params=["requests", "curl"])
def transport(request):
    """Each test runs with both, unless it gives this parameter itself."""
    return request.param


@pytest.fixture
def fetcher(transport, tmp_path):
    """Makes clients with the given settings."""
    if transport == "curl" and not find_spec("pycurl"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pycurl is not installed")
    made = []
    yield lambda **options: made.append(Fetcher(tmp_path / "body", transport=transport, **options)) or made[-1]
    for each in made:
        each.client.close()


@pytest.fixture
def over():
    """Waiting for this event lasts until the test is over, unless the test sets it."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def dns(monkeypatch):
    """Names resolve as this dict says, and no others exist."""
    names, real = {}, socket.getaddrinfo

    def look_up(host, *args, **kwargs):
        if host not in names and not host.startswith("127."):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [place for address in names.get(host, [host]) for place in real(address, *args, **kwargs)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


@pytest.fixture
def deaf():
    """Makes an address on which connecting neither succeeds nor fails, since its queue of connections is full."""
    held = []

    def make(host="127.0.0.1", port=0):
        held.append(socket.create_server((host, port), backlog=0))
        address = held[-1].getsockname()
        for _ in range(8):
            try:
                held.append(socket.create_connection(address, 0.05))
            except TimeoutError:
                return address
            except OSError:
                break
        pytest.skip("this system does not leave a connection waiting")

    yield make
    for each in held:
        each.close()
