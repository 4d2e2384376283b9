"""The logins, headers and cookies that go with each request. They live in memory only."""

from base64 import b64encode

from pipecrawl.model.exchange import Headers, Reply, header_values
from pipecrawl.model.moment import Moment
from pipecrawl.options.plan import Plan
from pipecrawl.web.cookies import Jar, read_cookie_file
from pipecrawl.web.urls import origin_of


class Session:
    def __init__(self, plan: Plan) -> None:
        self._jar = Jar(read_cookie_file(plan.cookies, "--cookies"))
        self._credentials = {origin: _credentials(plan, origin) for origin in set(map(origin_of, plan.seeds))}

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


def _credentials(plan: Plan, origin: str) -> dict[str, str]:
    headers = {}
    if origin in plan.logins:
        headers["Authorization"] = "Basic " + b64encode(plan.logins[origin].encode()).decode()
    given: dict[str, list[str]] = {}
    for name, _, value in (line.partition(":") for line in plan.settings.header):
        given.setdefault(name.title(), []).append(value.strip())
    return headers | {name: ("; " if name == "Cookie" else ", ").join(values) for name, values in given.items()}
