"""The requests adapter, with connections that obey the guard and the deadline and send URLs unchanged."""

import http.client
import os
import socket
import ssl
from functools import cached_property, lru_cache
from operator import itemgetter
from threading import Lock
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3.connection import HTTPConnection, HTTPSConnection

from pipecrawl.model.exchange import Request
from pipecrawl.model.zones import Zone
from pipecrawl.net import authorities, failure, head
from pipecrawl.net.via_requests.connecting import connect
from pipecrawl.net.via_requests.context import current, permit
from pipecrawl.net.via_requests.response import Response, limit_to_deadline
from pipecrawl.options.proxies import Proxies
from pipecrawl.options.settings import Settings
from pipecrawl.web.urls import origin_of, path_of

_parse_origin = lru_cache(maxsize=4096)(urllib3.util.parse_url)


class _Connection(HTTPConnection):
    response_class = Response
    used = False
    zone: Zone | None = None
    peer: tuple[str, int] | None = None

    def _new_conn(self) -> socket.socket:
        sock, zone = connect(self._dns_host, self.port, current.get(), proxy=bool(self.proxy))
        self.used, self.zone, self.peer = False, None if self.proxy else zone, sock.getpeername()[:2]
        return sock

    def _tunnel(self) -> None:
        super()._tunnel()
        self.sock.settimeout(current.get().remaining())  # The TLS handshake gets only what the proxy has left.

    # These two go straight to http.client. urllib3's would requote the URL, reset the time-out and copy the headers.

    def request(self, method: str, url: str, body: Any = None, headers: Any = None, **_: Any) -> None:
        attempt = current.get()
        if self.is_closed:
            self.connect()
        if not permit.get().wait():
            raise failure.not_permitted()
        attempt.unproven = self.used
        limit_to_deadline(self.sock, attempt)
        target = url.removesuffix("/") + path_of(attempt.request.url)  # `url` is a stand-in: see `request_url`.
        http.client.HTTPConnection.putrequest(self, method, target, skip_host=True, skip_accept_encoding=True)
        for name, value in headers.items():
            http.client.HTTPConnection.putheader(self, name, value)
        self.endheaders()
        self.used, attempt.zone, attempt.peer = True, self.zone, self.peer
        if attempt.download.on_sent:
            attempt.download.on_sent()

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        answer: Any = http.client.HTTPConnection.getresponse(self)
        headers = urllib3.HTTPHeaderDict(answer.fields)
        return urllib3.HTTPResponse(answer, headers, answer.status, preload_content=False, original_response=answer)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls: Any = _Connection

    def _get_conn(self, timeout: float | None = None) -> Any:
        connection: Any = super()._get_conn(timeout)
        request = current.get().request
        if request.repeat or (connection.zone and connection.zone not in request.zones):
            connection.close()
        return connection


class _SecurePool(_Pool, urllib3.HTTPSConnectionPool):
    ConnectionCls: Any = _SecureConnection


class Adapter(HTTPAdapter):
    """Safe to share between threads. It keeps no cookies and reads no netrc."""

    def __init__(self, settings: Settings, most_idle: int) -> None:
        self._settings, self._lock = settings, Lock()
        self._timeout: Any = urllib3.Timeout(connect=settings.timeout, read=settings.timeout)
        self._proxies = Proxies(settings)
        self._proxies_for = lru_cache(maxsize=4096)(self._find_proxies)
        per_origin = min(settings.connections, settings.threads)
        super().__init__(pool_connections=max(1, most_idle // per_origin), pool_maxsize=per_origin)
        _use_our_pools(self.poolmanager)

    def get(self, request: Request) -> requests.Response:
        """Built by hand and sent without a Session, which would requote the URL and read the bodies of redirects."""
        prepared: Any = requests.PreparedRequest()
        prepared.method, prepared.url = "GET", request.url
        prepared.headers = head.request_headers(request, self._settings.user_agent)
        proxies = self._proxies_for(origin_of(request.url))
        return self.send(prepared, stream=True, timeout=self._timeout, proxies=proxies)

    def get_connection_with_tls_context(self, request: Any, verify: Any, proxies: Any = None, cert: Any = None) -> Any:
        url = _parse_origin(origin_of(request.url))
        with self._lock:
            manager = self._proxy_manager(proxies["all"]) if proxies else self.poolmanager
            secure = self._tls if url.scheme == "https" or (proxies and proxies["all"].startswith("https")) else None
        return manager.connection_from_host(url.host, url.port, url.scheme, pool_kwargs=secure)

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        """Does nothing: requests would have the CA bundle loaded again for each connection."""

    def request_url(self, request: Any, proxies: Any) -> str:
        return f"{origin_of(request.url)}/" if proxies and request.url.startswith("http:") else "/"

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        """Leaves out the cookie jar, the header copy and the guess at an encoding, which nobody reads."""
        response = requests.Response()
        response.status_code, response.raw, response.request = resp.status, resp, req
        return response

    def _proxy_manager(self, proxy: str) -> Any:
        if proxy not in self.proxy_manager:
            secure = {"proxy_ssl_context": self._tls["ssl_context"]} if proxy.startswith("https") else {}
            manager = self.proxy_manager_for(proxy, **secure)
            manager.connection_pool_kw["maxsize"] = self._settings.threads  # All plain HTTP shares one pool.
            _use_our_pools(manager)
        return self.proxy_manager[proxy]

    def _find_proxies(self, origin: str) -> dict[str, str]:
        proxy = self._proxies.for_origin(origin)
        return {"all": proxy} if proxy else {}

    @cached_property
    def _tls(self) -> dict[str, Any]:
        context = urllib3.util.create_urllib3_context(cert_reqs=ssl.CERT_NONE if self._settings.insecure else None)
        if not self._settings.insecure:
            _load_authorities(context, authorities.path(self._settings))
            if authorities.named(self._settings):
                # As in curl, an authority that the user names may be home-made, or an intermediate one.
                context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        return {"ssl_context": context, "cert_reqs": context.verify_mode}


def _load_authorities(context: ssl.SSLContext, path: str) -> None:
    try:
        context.load_verify_locations(**{"capath" if os.path.isdir(path) else "cafile": path})  # noqa: PTH112
    except OSError as error:
        raise authorities.unreadable(path, error.strerror) from None


def _use_our_pools(manager: Any) -> None:
    manager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
    # All else that urllib3 would put into a pool's key is the same for the whole crawl.
    manager.key_fn_by_scheme = dict.fromkeys(("http", "https"), itemgetter("scheme", "host", "port"))
    manager.pools.dispose_func = _Pool.close  # Otherwise an evicted pool's sockets wait for the collector.
