"""What a page asks of a resource, and which such requests can share one answer."""

import hashlib
from typing import NamedTuple

from pipecrawl.model.exchange import Headers, Reply, header
from pipecrawl.web.urls import origin_of


class Wish(NamedTuple):
    url: str
    """A spelling."""
    headers: Headers = ()
    is_negotiated: bool = False
    """As in `Wanted`."""
    is_third_party: bool = False
    """The page belongs to another site. Its request has no cookies or login, so that no site learns of another."""

    def asked_as(self, has_session: bool) -> str:
        """The same for all wishes that can share an answer. `has_session` says that the URL has cookies or a login."""
        own = sorted(pair for pair in self.headers if pair[0] not in ("Origin", "Referer"))
        digest = hashlib.blake2b(ascii(own).encode(), digest_size=8).hexdigest() if self.is_negotiated else ""
        return f"{digest} anonymous" if self.is_third_party and has_session else digest

    def origin_left_out(self, reply: Reply) -> str | None:
        """The page's origin, if the answer's CORS header may have been meant for another one."""
        origin, allowed = header(self.headers, "origin"), header(reply.headers, "access-control-allow-origin")
        depends = allowed != "*" if allowed else "origin" in (header(reply.headers, "vary") or "").lower()
        return origin if depends and origin not in (allowed, origin_of(self.url)) else None
