"""Which part of the network an address belongs to, for the address guard."""

import ipaddress
from functools import lru_cache

from pipecrawl.model.zones import Zone

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")
_TRANSLATED = ipaddress.IPv6Network("::ffff:0:0:0/96")
_THIS_HOST = ipaddress.IPv4Network("0.0.0.0/8")


@lru_cache(maxsize=65536)
def zone_of(host: str) -> Zone | None:
    """The zone of a literal address or of `localhost`; None for a name that only DNS can place."""
    name = host.lower().strip("[]").removesuffix(".")
    if name == "localhost" or name.endswith(".localhost"):
        return Zone.LOOPBACK
    if not (name[-1:].isdigit() or ":" in name):
        return None
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return None
    if isinstance(address, ipaddress.IPv6Address):
        address = _embedded(address) or address
    # Connecting to an unspecified address reaches this machine.
    if address.is_loopback or address.is_unspecified or address in _THIS_HOST:
        return Zone.LOOPBACK
    if address.is_link_local:
        return Zone.LINK_LOCAL
    site_local = isinstance(address, ipaddress.IPv6Address) and address.is_site_local
    return Zone.PUBLIC if address.is_global and not (address.is_multicast or site_local) else Zone.PRIVATE


def _embedded(address: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    if address in _NAT64 or address in _TRANSLATED or 1 < int(address) < 2**32:
        return ipaddress.IPv4Address(int(address) % 2**32)
    return address.ipv4_mapped or address.sixtofour
