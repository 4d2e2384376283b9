"""What both transports promise about many requests at once, about `on_sent`, and about a permit."""

import gzip
import socket
import ssl
import subprocess
import sys
import threading
import time

import pytest

from pipecrawl.model.exchange import Fault
from pipecrawl.net import body, sockets
from pipecrawl.pipeline.cluster.lease import Lease, stamp
from pipecrawl.pipeline.cluster.wire import Stamp
from tests.support.server import HANG_UP, eventually, reply, sequence


@pytest.fixture
def slow_handshake(authority, new_site, over):
    """A site that holds its TLS handshakes until `over` is set. Its `greeted` tells that one has begun."""
    context, greeted = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), threading.Event()
    authority.issue_cert("127.0.0.1").configure_cert(context)
    context.sni_callback = lambda *_: greeted.set() or (over.wait() and None)
    site = new_site(tls=context)
    site.greeted = greeted
    return site


def test_no_more_than_threads_run_at_once_and_each_gets_its_own_body(new_site, fetcher, tmp_path):
    site, fetch = new_site(latency=0.02), fetcher(threads=8, connections=8)
    site.otherwise = lambda hit: reply(hit.path)
    begun = [fetch.begin(site / str(number), file=tmp_path / str(number)) for number in range(40)]
    assert all(each.result(30).ok for each in begun)
    assert [(tmp_path / str(number)).read_text() for number in range(40)] == [f"/{number}" for number in range(40)]
    assert 1 < site.most_at_once <= 8 and len({hit.port for hit in site.hits}) <= 8


def test_requests_to_a_server_without_http_2_do_not_wait_for_each_other(secure_site, fetcher, ca_file, tmp_path):
    site, everyone, fetch = secure_site(), threading.Barrier(4), fetcher(ca_file=ca_file, connections=4)
    site.otherwise = lambda hit: [everyone.wait(30), reply("together")][1]
    assert all(each.result(30).ok for each in [fetch.begin(site / "", file=tmp_path / name) for name in "abcd"])


def test_sent_is_told_once_after_the_handshake_and_before_the_answer(slow_handshake, fetcher, over):
    told = []
    slow_handshake.routes["/"] = lambda hit: eventually(lambda: told) and reply("late")
    begun = fetcher(insecure=True).begin(slow_handshake / "", on_sent=lambda: told.append(over.is_set()))
    assert slow_handshake.greeted.wait(30)
    over.set()
    assert begun.result(30).ok and told == [True]


def test_sent_is_not_told_of_a_request_that_never_went_out(site, fetcher):
    told = []
    site.down()
    assert fetcher()(site / "", on_sent=lambda: told.append(1)).fault is Fault.UNREACHABLE
    assert not told


def test_a_request_is_never_sent_again_unasked(site, fetcher, tmp_path):
    """With a second idle connection at hand, libcurl would not even have to connect."""
    both = threading.Barrier(2)
    site.routes.update({"/two": lambda hit: [both.wait(30), reply("")][1], "/": sequence(HANG_UP, reply("again"))})
    fetch = fetcher(connections=2)
    assert all(each.result(30).ok for each in [fetch.begin(site / "two", file=tmp_path / name) for name in "ab"])
    assert (fetch(site / "").fault, site.counts["/"]) == (Fault.EXCUSED, 1)


def test_nothing_goes_out_while_the_lease_has_lapsed(slow_handshake, fetcher, over):
    lease, asked = Lease(), threading.Event()
    lease.renew(lasting := Stamp(*(now + 3600 for now in stamp())))
    begun = fetcher(insecure=True, permit=lease).begin(slow_handshake.page("/"))
    assert slow_handshake.greeted.wait(30)
    lease.renew(Stamp(0, 0))
    wait, lease.wait = lease.wait, lambda: asked.set() or wait()
    over.set()
    assert asked.wait(30) and not slow_handshake.hits
    lease.renew(lasting)
    assert begun.result(30).ok and slow_handshake.paths == ["/"]


@pytest.mark.parametrize("slow_part", ["look-up", "probe", "decoding"])
def test_slow_work_for_one_request_holds_up_no_other(site, fetcher, monkeypatch, over, tmp_path, slow_part):
    fetch, busy = fetcher(max_size=2**40), threading.Event()
    real_look_up, write = socket.getaddrinfo, body.Body._write

    def hold():
        busy.set()
        return over.wait()

    def look_up(host, *args, **kwargs):
        return real_look_up(site.host if host == "slow.example" and hold() else host, *args, **kwargs)

    def write_slowly(self, data):
        if data.startswith(b"\0"):
            busy.set()
            time.sleep(0 if over.is_set() else 0.05)
        write(self, data[:10])

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(sockets, "is_reachable", lambda *_: hold())
    monkeypatch.setattr(body.Body, "_write", write_slowly)
    site.routes["/probe"] = HANG_UP
    if slow_part == "decoding":
        site.routes["/decoding"] = reply(gzip.compress(bytes(10**6)) * 200, headers={"Content-Encoding": "gzip"})
    url = f"http://slow.example:{site.port}/" if slow_part == "look-up" else site / slow_part
    slow = fetch.begin(url, file=tmp_path / "slow", last_try=True)
    assert busy.wait(30)
    assert fetch(site.page("/quick")).ok and not slow.done()
    over.set()
    assert slow.result(30).fault is (Fault.BROKEN if slow_part == "probe" else None)


def test_only_the_chosen_library_is_imported(fetcher, transport):
    code = (
        "import sys, pipecrawl.pipeline.fetcher as f;"
        f"f.open_transport(f.Settings(transport={transport!r}), lambda work: None);"
        "print(*sorted({'pycurl', 'requests', 'urllib3'} & sys.modules.keys()))"
    )
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert imported.strip() == {"requests": "requests urllib3", "curl": "pycurl"}[transport]
