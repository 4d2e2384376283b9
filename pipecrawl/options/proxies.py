"""Which proxy a request goes through: the one given with --proxy, or else the environment's."""

import ipaddress
import os
import urllib.request
from collections.abc import Iterable
from contextlib import suppress

from pipecrawl.errors import InputError
from pipecrawl.options import values
from pipecrawl.options.settings import Settings
from pipecrawl.web.urls import host_of, origin_of


class Proxies:
    def __init__(self, settings: Settings) -> None:
        """Raises InputError if the transport cannot use the proxy that was given."""
        self._given, self._transport = settings.proxy, settings.transport
        self._environment = {} if self._given else urllib.request.getproxies()
        if self._given:
            self._usable(self._given, "--proxy")

    def for_origin(self, origin: str) -> str | None:
        """None for a direct connection. Raises InputError if the variable that applies names no usable proxy."""
        proxy = self._given
        key = next(filter(self._environment.get, (origin.partition(":")[0], "all")), None)
        if key and not self._is_exempt(origin):
            proxy = self._from_environment(key)
        return None if proxy == "none" else proxy

    def check(self, urls: Iterable[str]) -> None:
        try:
            for key in self._environment.keys() & {"http", "https", "all"}:
                self._from_environment(key)
        except InputError:
            # Only now is it worth going through what may be a million seeds.
            for origin in dict.fromkeys(map(origin_of, urls)):
                self.for_origin(origin)

    def _from_environment(self, key: str) -> str:
        try:
            return self._usable(values.proxy(self._environment[key]), self._source(key))
        except ValueError as error:
            # The value may hold a password, so no message repeats it.
            raise InputError(f"{self._source(key)} {error}. Change it, or give --proxy.", "proxy") from None

    def _usable(self, proxy: str, source: str) -> str:
        if proxy.lower().startswith("socks") and self._transport != "curl":
            advice = "Give --transport curl, or another --proxy."
            raise InputError(f"{source} names a SOCKS proxy, which requests cannot use. {advice}", "proxy")
        return proxy

    def _is_exempt(self, origin: str) -> bool:
        """The standard library knows no_proxy's names and the system's exceptions, but not ranges like 10.0.0.0/8."""
        host = host_of(origin).strip("[]")
        with suppress(ValueError):
            address = ipaddress.ip_address(host)
            for entry in self._environment.get("no", "").split(","):
                with suppress(ValueError):
                    if address in ipaddress.ip_network(entry.strip(), strict=False):
                        return True
        return any(map(urllib.request.proxy_bypass, {host, origin.partition("//")[2]}))

    def _source(self, key: str) -> str:
        for name, value in os.environ.items():
            if name.lower() == f"{key}_proxy" and value == self._environment[key]:
                return f"The environment variable {name}"
        return "The system's proxy setting"
