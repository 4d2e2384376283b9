"""Connections: what goes on the wire, TLS, proxies and the address guard."""

import select
import socket
import ssl
from pathlib import Path

import pytest

from pipecrawl.errors import PipecrawlError
from pipecrawl.model.exchange import Fault
from pipecrawl.model.reasons import Reason
from pipecrawl.model.zones import Zone
from pipecrawl.net import authorities, preference, sockets
from tests.support import server
from tests.support.proxy import tunnels
from tests.support.server import reply


@pytest.mark.parametrize("path", ["/100%/a%20b", "/a[1]|b?x={y}&z=%", "//double", "/a%2Fb%25", "/a/../%2e/%7e?"])
def test_the_url_goes_out_unchanged(site, fetcher, path):
    fetcher()(site.origin + path)
    fetcher(proxy=site.origin)(f"http://far.example{path}")
    assert site.paths == [path, f"http://far.example{path}"]


def test_both_send_the_same_headers_and_none_of_their_own(site, fetcher, tmp_path, monkeypatch):
    (tmp_path / ".netrc").write_text("default login me password secret")
    monkeypatch.setenv("HOME", str(tmp_path))
    site.otherwise = reply(status=401, headers={"WWW-Authenticate": "Basic", "Set-Cookie": "a=1"})
    ours = {"User-Agent": "teabot/2", "Accept-Encoding": "gzip, deflate, br", "Host": f"{site.host}:{site.port}"}
    given = {"accept": "text/plain", "X-Empty": "", "X-Latin": "caf\xe9"}
    for fetch in fetcher(user_agent="teabot/2"), fetcher(user_agent="teabot/2", proxy=site.origin):
        assert [fetch(site / "", headers=tuple(given.items())).status for _ in range(2)] == [401, 401]
    assert [sorted(hit.headers.items()) for hit in site.hits] == [sorted((ours | given).items())] * 4


@pytest.mark.parametrize("value", ["a\r\nX-Smuggled: 1", "\u20ac"])
def test_a_header_that_cannot_be_written_fails_the_request(site, fetcher, value):
    assert fetcher()(site / "", headers=(("X", value),)).cause.reason is Reason.REQUEST_ERROR
    assert not site.hits


def test_https_loads_the_authorities_once_and_reuses_connections(secure_site, fetcher, ca_file):
    sites, fetch = [secure_site() for _ in range(12)], fetcher(ca_file=ca_file)
    assert fetch(sites[0] / "").ok
    Path(ca_file).unlink()
    assert all(fetch(each / "").ok for each in sites * 2)
    assert [len({hit.port for hit in each.hits}) for each in sites] == [1] * 12


def test_authorities_that_cannot_be_read_blame_no_url(secure_site, fetcher, tmp_path):
    with pytest.raises(PipecrawlError, match="Cannot read certificates"):
        fetcher(ca_file=str(tmp_path / "gone.pem"))(secure_site() / "")


def test_a_handshake_that_fails_is_named(fetcher):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        stuck = fetcher(timeout=0.2)(f"https://127.0.0.1:{mute.getsockname()[1]}/", repeat=True)
    assert (stuck.fault, stuck.cause.reason) == (Fault.BROKEN, Reason.TIMEOUT)
    with socket.create_server(("127.0.0.1", 0)) as plain:
        begun = fetcher().begin(f"https://127.0.0.1:{plain.getsockname()[1]}/")
        with plain.accept()[0] as connection:
            connection.sendall(reply(status=400))
            assert begun.result(30).cause.reason is Reason.TLS_ERROR


def test_a_bad_certificate_is_a_named_failure(secure_site, fetcher, ca_file):
    unknown, misnamed = fetcher()(secure_site() / ""), fetcher(ca_file=ca_file)(secure_site("other.example") / "")
    assert unknown.fault is misnamed.fault is Fault.FINAL
    assert unknown.cause.reason is Reason.BAD_CERTIFICATE and "match" in misnamed.cause.detail
    assert "--ca-file" in unknown.cause.detail and "--ca-file" not in misnamed.cause.detail
    assert fetcher(insecure=True)(secure_site("other.example") / "").ok


def test_the_environment_can_name_the_authorities(secure_site, fetcher, ca_file, monkeypatch):
    monkeypatch.setenv(authorities.VARIABLES[0], ca_file)
    assert fetcher()(secure_site() / "").ok


def test_an_intermediate_authority_can_be_named(authority, new_site, secure_site, fetcher, tmp_path):
    child, context = authority.create_child_ca(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    child.issue_cert("127.0.0.1").configure_cert(context)
    child.cert_pem.write_to_path(tmp_path / "child.pem")
    fetch = fetcher(ca_file=str(tmp_path / "child.pem"))
    assert fetch(new_site("127.0.0.1", tls=context) / "").status == 404
    assert fetch(secure_site() / "").cause.reason is Reason.BAD_CERTIFICATE


def test_https_goes_through_a_proxy_s_tunnel(secure_site, site, fetcher, ca_file, monkeypatch):
    far = secure_site("far.example")
    asked = tunnels(monkeypatch, {"far.example:443": far}, refusal=403)
    fetch = fetcher(proxy=f"http://me:pw@{site.host}:{site.port}", ca_file=ca_file)
    assert fetch("https://far.example/a").ok and fetch("https://far.example/b").ok
    assert asked == [("far.example:443", "Basic bWU6cHc=")]
    assert far.paths == ["/a", "/b"] and "Proxy-Authorization" not in far.hits[0].headers
    assert fetch("https://barred.example/").cause == (Reason.PROXY_ERROR, "the proxy answered 403 Forbidden")


def test_a_407_is_never_the_site_s_answer(site, fetcher):
    site.routes["http://far.example/"] = reply(status=407, headers={"Set-Cookie": "proxy=1"})
    fetch = fetcher(proxy=site.origin)
    refused = fetch("http://far.example/")
    assert (refused.status, refused.headers, refused.fault) == (None, (), Fault.FINAL)
    assert refused.cause.reason is Reason.PROXY_ERROR
    assert fetch("http://far.example/missing").cause.reason is Reason.HTTP_ERROR


def test_the_environment_s_proxy_and_its_exceptions(new_site, fetcher, monkeypatch):
    proxy, near = new_site("127.0.0.1"), new_site("127.0.0.1")
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "localhost")
    fetch = fetcher()
    fetch(near / "proxied"), fetch(f"http://localhost:{near.port}/exempt"), fetcher(proxy="none")(near / "direct")
    assert (proxy.paths, near.paths) == ([near / "proxied"], ["/exempt", "/direct"])


def test_the_guard_judges_the_address_that_a_name_leads_to(site, fetcher, dns):
    dns["inner.example"] = [site.host]
    url = f"http://inner.example:{site.port}/"
    refused = fetcher()(url, zones=frozenset([Zone.PUBLIC]))
    assert (refused.fault, site.hits, site.connections) == (Fault.REFUSED, [], set())
    assert fetcher()(url).zone is Zone.LOOPBACK


def test_the_guard_judges_a_connection_that_another_request_has_made(site, fetcher):
    fetch = fetcher()
    assert fetch(site / "allowed").status == 404
    assert fetch(site / "refused", zones=frozenset([Zone.PUBLIC])).cause.reason is Reason.PRIVATE_ADDRESS
    assert site.paths == ["/allowed"]


def test_the_guard_passes_over_a_refused_address_to_an_allowed_one(new_site, fetcher, dns, monkeypatch):
    site = new_site("127.61.1.1")
    with socket.create_server(("127.61.1.2", site.port)) as inner:
        dns["two.example"] = ["127.61.1.2", site.host]
        monkeypatch.setattr("pipecrawl.net.sockets.zone_of", {site.host: Zone.PUBLIC}.get)
        answer = fetcher()(f"http://two.example:{site.port}/", zones=frozenset([Zone.PUBLIC]))
        assert (answer.status, answer.zone, select.select([inner], [], [], 0)[0]) == (404, Zone.PUBLIC, [])


def test_a_proxy_is_exempt_from_the_guard(site, fetcher):
    answer = fetcher(proxy=site.origin)("http://far.example/", zones=frozenset([Zone.PUBLIC]))
    assert (answer.status, answer.zone) == (404, None)


def test_an_ipv6_address_is_reached_by_name_and_as_a_literal(new_site, fetcher, dns, monkeypatch):
    monkeypatch.setattr(server._Server, "address_family", socket.AF_INET6)
    site = new_site("::1")
    dns["six.example"] = dns["::1"] = ["::1"]
    hosts = [f"six.example:{site.port}", f"[::1]:{site.port}"]
    assert [fetcher()(f"http://{host}/").zone for host in hosts] == [Zone.LOOPBACK] * 2
    assert [hit.headers["Host"] for hit in site.hits] == hosts


def test_a_name_under_localhost_is_this_machine(site, fetcher, dns):
    dns["localhost"], url = [site.host], f"http://app.localhost:{site.port}/"
    assert fetcher()(url).zone is Zone.LOOPBACK
    assert fetcher()(url, zones=frozenset([Zone.PUBLIC])).fault is Fault.REFUSED


def test_a_name_is_not_looked_up_while_its_connection_lasts(site, fetcher, dns):
    dns["once.example"], fetch = [site.host], fetcher()
    assert fetch(f"http://once.example:{site.port}/").status == 404
    dns.clear()
    assert fetch(f"http://once.example:{site.port}/").status == 404


def test_a_silent_address_is_overtaken_and_the_good_one_remembered(site, fetcher, dns, deaf):
    silent, _ = deaf("127.61.9.1", site.port)
    dns["two.example"] = [silent, site.host]
    assert fetcher(timeout=3600)(f"http://two.example:{site.port}/").status == 404
    places = preference.in_order(sockets.look_up("two.example", site.port))
    assert [place[4][0] for place in places] == [site.host, silent]


def test_a_dead_address_leaves_the_next_its_turn(new_site, fetcher, dns):
    site, other = new_site(), new_site()
    dns["two.example"] = [other.host, site.host]
    assert fetcher()(f"http://two.example:{site.port}/").status == 404


def test_address_families_take_turns():
    six, four = ([(family, number) for number in range(3)] for family in (socket.AF_INET6, socket.AF_INET))
    preference.remember([*six, *four[:2]], four[1])
    assert preference.in_order([*six, *four[:2]]) == [four[1], six[0], four[0], six[1], six[2]]


def test_no_host_and_no_server_are_told_apart(site, fetcher, dns):
    site.down()
    assert fetcher()("http://nowhere.example/").fault is Fault.NO_SUCH_HOST
    assert fetcher()("http://nowhere.example/", silence=9).fault is Fault.NO_SUCH_HOST
    assert fetcher()(site / "").fault is Fault.UNREACHABLE
    assert fetcher(proxy="http://nowhere.example:1")("http://far.example/").fault is Fault.UNREACHABLE


def test_a_name_server_that_is_down_does_not_show_that_a_name_is_gone(fetcher, monkeypatch):
    def look_up(*args, **kwargs):
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    fetch = fetcher()
    assert [fetch("http://somewhere.example/").fault for _ in range(2)] == [Fault.UNREACHABLE] * 2
