"""What only the requests transport has, partly against mocked HTTP."""

import gzip
import hashlib
import ssl

import pytest
import responses

from pipecrawl.model.exchange import Fault
from pipecrawl.model.zones import Zone
from pipecrawl.net import authorities
from pipecrawl.net.via_requests import racing

pytestmark = pytest.mark.parametrize("transport", ["requests"])
URL = "http://site.example/page"


@pytest.fixture
def mock():
    with responses.RequestsMock() as mocked:
        yield mocked


def test_a_page_is_decoded_hashed_and_saved(mock, fetcher):
    mock.get(URL, body=gzip.compress(b"<p>tea"), content_type="text/html", headers={"Content-Encoding": "gzip"})
    fetch = fetcher(user_agent="teabot/2")
    reply = fetch(URL, headers=(("accept", "text/html"),))
    assert (reply.ok, reply.html, reply.size, fetch.body) == (True, True, 6, b"<p>tea")
    assert reply.sha256 == hashlib.sha256(b"<p>tea").hexdigest()
    sent = mock.calls[0].request.headers
    assert (sent["User-Agent"], sent["accept"], "Accept" in sent) == ("teabot/2", "text/html", False)


def test_a_redirect_is_reported_and_not_followed(mock, fetcher):
    mock.get(URL, status=301, headers=[("Location", "/caf\xe9"), ("Location", "/second")])
    fetch = fetcher()
    assert (fetch(URL).location, fetch.body, len(mock.calls)) == ("/caf%E9", None, 1)


@pytest.mark.parametrize("named_by", ["option", *authorities.VARIABLES, "nobody"])
def test_only_an_authority_that_the_user_names_is_spared_the_strict_rules(fetcher, ca_file, monkeypatch, named_by):
    strict = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    strict.verify_flags |= ssl.VERIFY_X509_STRICT  # This is the default from Python 3.13 on.
    monkeypatch.setattr("urllib3.util.create_urllib3_context", lambda **options: strict)
    for name in authorities.VARIABLES:
        monkeypatch.setenv(name, ca_file if name == named_by else "")
    context = fetcher(ca_file=ca_file if named_by == "option" else None).client._adapter._tls["ssl_context"]
    assert bool(context.verify_flags & ssl.VERIFY_X509_STRICT) == (named_by == "nobody")


@pytest.fixture
def begun(monkeypatch):
    """The sockets that began to connect, each with its address."""
    sockets, begin = [], racing._begin
    monkeypatch.setattr(racing, "_begin", lambda place: sockets.append((place[4][0], begin(place))) or sockets[-1][1])
    return sockets


def test_the_loser_of_a_race_is_closed_and_not_tried_again(site, fetcher, dns, deaf, begun):
    silent, _ = deaf("127.0.9.1", site.port)
    dns["two.example"] = [silent, site.host]
    fetch = fetcher(timeout=3600)
    assert [fetch(f"http://two.example:{site.port}/", repeat=True).status for _ in range(2)] == [404, 404]
    assert [address for address, _ in begun] == [silent, site.host, site.host]
    assert begun[0][1].fileno() == -1


def test_the_first_address_goes_on_while_a_few_others_are_tried(site, fetcher, dns, deaf, begun, monkeypatch):
    dns["many.example"] = [site.host, *(deaf(f"127.0.9.{n}", site.port)[0] for n in range(1, 6))]
    decided, at_once = racing._decided, []

    def late(sockets, timeout):
        at_once.append(sum(sock.fileno() != -1 for _, sock in begun))
        return decided(sockets, timeout) if len(begun) == 6 else []

    monkeypatch.setattr(racing, "_decided", late)
    assert fetcher()(f"http://many.example:{site.port}/").status == 404
    assert max(at_once) == racing.MOST_AT_ONCE


def test_the_guard_keeps_a_refused_address_out_of_the_race(site, fetcher, dns, deaf, begun, monkeypatch):
    silent, _ = deaf("127.0.9.1", site.port)
    dns["two.example"], url = [silent, site.host], f"http://two.example:{site.port}/"
    monkeypatch.setattr("pipecrawl.net.sockets.zone_of", {silent: Zone.PUBLIC, site.host: Zone.LOOPBACK}.get)
    assert fetcher()(url).zone is Zone.LOOPBACK
    begun.clear()
    assert fetcher(timeout=0.4)(url, zones=frozenset([Zone.PUBLIC]), repeat=True).fault is Fault.UNREACHABLE
    assert [address for address, _ in begun] == [silent]
