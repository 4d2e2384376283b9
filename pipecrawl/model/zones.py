"""The parts of the network that the address guard tells apart."""

from enum import StrEnum


class Zone(StrEnum):
    PUBLIC = "public"
    LOOPBACK = "loopback"
    PRIVATE = "private"
    LINK_LOCAL = "link-local"


EVERY_ZONE = frozenset(Zone)
