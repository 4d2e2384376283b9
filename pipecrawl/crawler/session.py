"""The logins, headers and cookies that go with each request. They live in memory only."""

import hashlib
import json
from base64 import b64encode
from functools import lru_cache

from pipecrawl.model.exchange import Copy, Headers, Reply, header, header_values
from pipecrawl.model.moment import Moment
from pipecrawl.options.plan import Plan
from pipecrawl.options.settings import Settings
from pipecrawl.web.cookies import Jar, read_cookie_file
from pipecrawl.web.urls import origin_of


class Session:
    def __init__(self, plan: Plan) -> None:
        self._jar = Jar(read_cookie_file(plan.cookies, "--cookies"))
        self._credentials = {origin: _credentials(plan, origin) for origin in set(map(origin_of, plan.seeds))}
        self._settings, self._cookies, agent = plan.settings, plan.cookies, plan.settings.user_agent
        self._own_agent = {} if agent == Settings.user_agent else {"User-Agent": agent}

    def variant(self, url: str, response: Headers) -> str | None:
        """A digest of those of the user's own headers on which the response says it depends. None if there are none."""
        origin = origin_of(url)
        given = [*(self._own_agent | self._credentials.get(origin, {})).items()]
        given += [("Cookie", self._cookies)] if self._cookies and origin in self._credentials else []
        if not given:
            return None
        names = {name.strip().title() for name in (header(response, "vary") or "").split(",")}
        varying = tuple(sorted(pair for pair in given if pair[0] in names or "*" in names))
        return _digest(origin, varying) if varying else None

    def usable(self, copy: Copy | None, url: str) -> Copy | None:
        """The copy, if a request for the URL may be made conditional on it."""
        if copy is None or self._settings.refetch or copy.size > self._settings.max_size:
            return None
        return copy if copy.variant == self.variant(url, json.loads(copy.headers)) else None

    def headers(self, url: str, now: Moment) -> Headers:
        origin = origin_of(url)
        headers = self._credentials.get(origin, {})
        if cookie := self._jar.header(url, origin in self._credentials, now.unix):
            headers = headers | {"Cookie": "; ".join(filter(None, (headers.get("Cookie"), cookie)))}
        return tuple(headers.items())

    def headers_without_cookies(self, url: str) -> Headers:
        """What the user gave with --header or as a login."""
        return tuple(self._credentials.get(origin_of(url), {}).items())

    def receive(self, url: str, reply: Reply, now: Moment) -> None:
        for set_cookie in header_values(reply.headers, "set-cookie"):
            self._jar.receive(url, set_cookie, now.unix)


@lru_cache(maxsize=1024)
def _digest(origin: str, headers: Headers) -> str:
    """It is stored and the headers may be secret, so it is slow to compute and too short to identify them."""
    return hashlib.pbkdf2_hmac("sha256", ascii(headers).encode(), origin.encode(), 10_000, dklen=3).hex()


def _credentials(plan: Plan, origin: str) -> dict[str, str]:
    headers = {}
    if origin in plan.logins:
        headers["Authorization"] = "Basic " + b64encode(plan.logins[origin].encode()).decode()
    given: dict[str, list[str]] = {}
    for name, _, value in (line.partition(":") for line in plan.settings.header):
        given.setdefault(name.title(), []).append(value.strip())
    return headers | {name: ("; " if name == "Cookie" else ", ").join(values) for name, values in given.items()}
