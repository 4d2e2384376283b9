"""The words for each reason. They may change in any release, so no code may test them."""

from http.client import responses

from pipecrawl.model.reasons import Cause, Reason
from pipecrawl.model.text import printable

# A `{message}` is what the system or a library said. WAITING, HOST_LIMIT and TOTAL_LIMIT depend on the crawl's counts
# at the time of reading, so the `urls` view has their words.
_TEMPLATES: dict[Reason, str | None] = {
    Reason.FETCHED: None,
    Reason.TOO_MANY_LINKS: "only the first {limit:,} links were kept",
    Reason.TOO_LONG_TO_SCAN: "only the first {megabytes} MB were searched for links",
    Reason.RENDER_FAILED: "kept as sent, because it could not be rendered: {message:.300}",
    Reason.RENDER_INCOMPLETE: "rendered only in part: {message:.400}",
    Reason.REDIRECTED: None,
    Reason.WAITING: None,
    Reason.RETRY: "to be tried again: {cause.detail}",
    Reason.HOP_LIMIT: "{hops} hops from a seed, and the limit is {limit}",
    Reason.HOST_LIMIT: None,
    Reason.TOTAL_LIMIT: None,
    Reason.PRIVATE_ADDRESS: "{address} is a {zone} address, which is refused without --allow-private",
    Reason.HOST_NOT_LISTED: "the host is not in the list of hosts and their limits",
    Reason.NOT_SAME_HOST: "not a seed's host (--same-host)",
    Reason.NOT_SAME_SITE: "not under a seed's domain (--same-site)",
    Reason.ORPHAN: "only checked, since the pages that led to it no longer do",
    Reason.ASSET_ONLY: "only checked or stored, since no page links to it as a page",
    Reason.CHECK_FORBIDDEN: "{cause.detail}; not checked, because of {rule.detail}",
    Reason.EXCLUDE_MATCH: "matches --exclude {glob}",
    Reason.NO_INCLUDE_MATCH: "matches no --include",
    Reason.NOFOLLOW: "linked only as nofollow (--obey-nofollow)",
    Reason.NOT_ACCEPTED: "the follow function has accepted no link to it{besides}",
    Reason.NOT_HTML: "not HTML but {content_type:.60} (--html-only)",
    Reason.IS_ROBOTS_TXT: "robots.txt is read once for its rules, and is no page",
    Reason.TRAP_LONG_URL: "trap rule: the URL is over {limit:,} characters long",
    Reason.TRAP_DEEP_PATH: "trap rule: the path is over {limit} segments deep",
    Reason.TRAP_REPEATED_SEGMENT: "trap rule: the path segment '{segment:.60}' occurs more than {limit} times",
    Reason.TRAP_NESTED_ADDRESS: "trap rule: the query holds itself, or its own escaping, several times over",
    Reason.TRAP_REORDERED_QUERY: "trap rule: another URL has the same parameters in another order",
    Reason.TRAP_SESSION_PARAMETER: "trap rule: it differs from another URL only in a session id",
    Reason.TRAP_CATCH_ALL: "trap rule: it leads deeper from a catch-all page, which repeats the two above it",
    Reason.TRAP_EMPTY_CALENDAR: "trap rule: it lies beyond a long run of empty calendar pages",
    Reason.TRAP_LOG_OUT: "trap rule: it looks like a log-out link, which would end the session",
    Reason.TRAP_ENDLESS_IMPORTS: "trap rule: its style sheets keep importing more style sheets",
    Reason.ROBOTS_RULE: "robots.txt line {line}: Disallow: {pattern}",
    Reason.SITEMAP_WAITING: "a sitemap",
    Reason.SITEMAP_READ: "a sitemap of {urls} and {sitemaps}",
    Reason.SITEMAP_INCOMPLETE: "a sitemap of {urls} and {sitemaps}; {problem}",
    Reason.NO_SUCH_HOST: "the host name {host} does not exist",
    Reason.CANNOT_CONNECT: "cannot connect to {peer}: {message}",
    Reason.CONNECTION_LOST: "the connection was lost: {message}",
    Reason.TIMEOUT: "timed out after {seconds:g} s (--timeout)",
    Reason.BAD_CERTIFICATE: "bad certificate: {message}",
    Reason.TLS_ERROR: "TLS failed: {message}",
    Reason.PROXY_ERROR: "the proxy answered {status} {phrase}",
    Reason.REQUEST_ERROR: "the request failed: {kind}: {message:.200}",
    Reason.HTTP_ERROR: "HTTP {status} {phrase}",
    Reason.NOT_HTTP: "the answer is not HTTP: it begins {start!a}",
    Reason.HEADERS_TOO_LARGE: "the headers are over {kilobytes} KB",
    Reason.BODY_TOO_LARGE: "the body is over the size limit of {limit:,} bytes (for a page or an asset, --max-size)",
    Reason.BODY_CUT_OFF: "the body was cut off",
    Reason.PARTIAL_CONTENT: "HTTP 206: the server sent only a part of the body",
    Reason.BAD_ENCODING: "the body cannot be decoded from {encoding!a:.42}: {message}",
    Reason.REDIRECT_LOOP: "redirect loop",
    Reason.TOO_MANY_REDIRECTS: "more than {limit} redirects in a row",
    Reason.BAD_REDIRECT: "a redirect to {location:.200}, which is no http or https URL",
    Reason.BOT_CHALLENGE: "a bot challenge ({vendor}) in place of the page",
    Reason.LOGIN_WALL: "a login form in place of the page",
    Reason.HOST_LOST: "the host was given up after {seconds:g} s (--patience): {cause.detail}",
    Reason.ROBOTS_UNREADABLE: "robots.txt could not be read: {cause.detail}",
    Reason.HOST_GIVEN_UP: (
        "the host was given up: its {field} asks for {seconds:,.0f} s between requests,"
        " and the most we wait is {limit} s"
    ),
    Reason.PARSER_ERROR: "the parser failed on it: {error!r:.200}",
    Reason.WORKER_CRASHED: "it {fate} {victim}",
    Reason.WORKER_LOST: "its worker was lost",
    Reason.COPY_VANISHED: "the cached copy vanished while it was revalidated",
    Reason.UNKNOWN: None,
}


def because(reason: Reason, **arguments: object) -> Cause:
    """A reason with its words. The arguments are those that its template names."""
    template = _TEMPLATES[reason]
    return Cause(reason, template and printable(template.format(**arguments)).rstrip())


def because_of_status(status: int, reason: Reason = Reason.HTTP_ERROR) -> Cause:
    return because(reason, status=status, phrase=responses.get(status, ""))


def because_of_silence(seconds: float) -> Cause:
    return Cause(Reason.TIMEOUT, f"no answer within {seconds:g} s, while other hosts were waiting")


def because_of_issuer(message: str) -> Cause:
    return because(Reason.BAD_CERTIFICATE, message=f"{message}; to trust its issuer, give --ca-file")


def because_of_type(content_type: str | None) -> Cause:
    return because(Reason.NOT_HTML, content_type=content_type or "untyped")
