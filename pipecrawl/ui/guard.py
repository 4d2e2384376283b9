"""Keeps other web sites out of the console, and crawled content from running in it."""

import re
import secrets

from flask import Flask, Response, abort, request
from werkzeug.exceptions import Forbidden

_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
}


class StaleForm(Forbidden):
    description = "The console has been restarted since that page was loaded, so nothing was done. Try it again."


def protect(app: Flask) -> None:
    token = app.jinja_env.globals["token"] = secrets.token_urlsafe()

    @app.before_request
    def check_request() -> Response | None:
        # This prevents DNS rebinding, where another site points its own name at this machine to read the console.
        if not _OWN_HOST.fullmatch(request.headers.get("Host", "")):
            return Response("The console answers only as 127.0.0.1 or localhost.\n", 403, mimetype="text/plain")
        if _from_elsewhere():
            abort(403, "Another site sent you here, so the console did nothing.")
        if request.method == "POST":
            sent = request.form.get("token", "")
            if not secrets.compare_digest(sent.encode(), token.encode()):
                raise StaleForm
        return None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        # A form may hold a seed's password, which must not reach the browser's disk cache.
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _from_elsewhere() -> bool:
    """Tells whether a browser sent the request from another site or port. Other clients send neither header."""
    own = request.host_url.removesuffix("/")
    site, origin = request.headers.get("Sec-Fetch-Site", "none"), request.headers.get("Origin", own)
    return site not in ("none", "same-origin") or origin != own
