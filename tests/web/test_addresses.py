import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.model.zones import Zone
from pipecrawl.web import urls
from pipecrawl.web.addresses import zone_of

HOSTS = {
    Zone.LOOPBACK: ["127.0.0.1", "127.9.9.9", "0.0.0.0", "[::1]", "::", "localhost", "LocalHost.", "app.localhost"],
    Zone.PRIVATE: ["10.0.0.1", "172.16.0.1", "192.168.1.1", "100.64.0.1", "224.0.0.1", "[fd00::1]", "fec0::1"],
    Zone.LINK_LOCAL: ["169.254.1.1", "[fe80::1]", "fe80::1%eth0"],
    Zone.PUBLIC: ["93.184.216.34", "172.32.0.1", "[2606:2800::1]"],
    None: ["example.org", "localhost.example.org", "notlocalhost", ""],
}


@pytest.mark.parametrize(("zone", "host"), [(zone, host) for zone, hosts in HOSTS.items() for host in hosts])
def test_zones(zone, host):
    assert zone_of(host) is zone


@pytest.mark.parametrize("host", ["2130706433", "0x7f.1", "0177.0.0.1", "127.1."])
def test_odd_spellings_of_loopback_are_plain_once_normalized(host):
    assert zone_of(urls.host_of(urls.normalize(f"http://{host}/").url)) is Zone.LOOPBACK


@given(st.ip_addresses(v=4), st.sampled_from(["::ffff:{}", "64:ff9b::{}", "::ffff:0:{}"]))
def test_an_address_inside_ipv6_keeps_its_zone(address, wrapping):
    assert zone_of(wrapping.format(address)) is zone_of(str(address))
