"""A request with a `silence` is dropped unless its answer begins in time."""

import socket
import time

import pytest

from pipecrawl.model.exchange import Fault, Reply
from pipecrawl.model.reasons import Reason
from pipecrawl.model.wording import because_of_silence
from tests.support import server
from tests.support.server import HANG_UP, reply

DROPPED = Reply(fault=Fault.SILENT, error=because_of_silence(0.1))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_server_that_says_nothing_is_dropped(fetcher, scheme):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert fetcher()(f"{scheme}://127.0.0.1:{mute.getsockname()[1]}/", silence=0.1, last_try=True) == DROPPED


def test_connecting_counts(fetcher, deaf):
    url = "http://{}:{}/".format(*deaf())
    assert fetcher()(url, silence=0.1) == DROPPED
    assert fetcher(timeout=0.1)(url, repeat=True).fault is Fault.UNREACHABLE


def test_looking_up_the_name_counts(fetcher, monkeypatch, over):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **kwargs: over.wait() and [])
    assert fetcher()("http://slow.example/", silence=0.1) == DROPPED


def test_an_open_tunnel_is_not_yet_an_answer(site, fetcher, monkeypatch, over):
    def tunnel(handler):
        handler.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
        handler.close_connection = over.wait()

    monkeypatch.setattr(server._Handler, "do_CONNECT", tunnel, raising=False)
    assert fetcher(proxy=site.origin)("https://far.example/", silence=0.1) == DROPPED


def test_silence_on_a_used_connection_is_not_excused(site, fetcher, over):
    site.routes["/mute"] = lambda hit: over.wait() and HANG_UP
    fetch = fetcher()
    assert fetch(site / "").status == 404
    assert fetch(site / "mute", silence=0.1) == DROPPED


def test_the_start_of_an_answer_earns_the_whole_timeout(site, fetcher, transport):
    start = b"H" if transport == "requests" else b"HTTP/1.1 200 Status\r\n"  # libcurl tells only of whole lines.

    def pausing(hit):
        yield start
        time.sleep(0.7)
        yield reply("late")[len(start) :]

    site.routes.update({"/": pausing, "/stuck": start})
    assert fetcher()(site / "", silence=0.5).ok
    stuck = fetcher(timeout=0.6)(site / "stuck", silence=0.5, repeat=True)
    assert (stuck.fault, stuck.cause.reason) == (Fault.BROKEN, Reason.TIMEOUT)


def test_other_failures_stay_what_they_are(site, fetcher):
    site.routes.update({"/": HANG_UP, "/mute": []})
    assert fetcher()(site / "", silence=9).fault is Fault.BROKEN
    assert fetcher(timeout=0.1)(site / "mute", silence=9, repeat=True).fault is Fault.BROKEN
    site.down()
    assert fetcher()(site / "", silence=9).fault is Fault.UNREACHABLE
