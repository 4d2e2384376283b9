"""Gathers what the crawl needs to know to tell a page from a wall or a trap."""

from collections.abc import Sequence

from turbohtml import Document

from pipecrawl.extract import challenges, fingerprints, logins, shells, undated
from pipecrawl.extract.links import Written
from pipecrawl.extract.pointers import Refresh, read_refresh
from pipecrawl.extract.visible import Visible
from pipecrawl.model.parsed import PageFacts, Scan
from pipecrawl.web import calendars, urls

_INSTANT = 1
"""The most seconds that a refresh may wait, to count as a move."""


def read(
    page: Visible,
    found: Scan,
    written: Written,
    url: str,
    strip: Sequence[str],
    refresh: Refresh | None,
) -> PageFacts:
    """The facts of a page whose links have been collected."""
    target = urls.normalize(refresh.reference, None, strip) if refresh else None
    itself = urls.normalize(url, None, strip) if target else None
    leads_on = target and itself and target.url != itself.url and any(link.url == target.url for link in found.links)
    moves_to = target.url if target and refresh and leads_on and refresh.seconds <= _INSTANT else None

    challenge = challenges.vendor_of(page, found.links, url)
    if period := calendars.period_of(url):
        fingerprint = undated.fingerprint(page, period, url, written.base)
    else:
        fingerprint = fingerprints.of_repeated(page, written.references, url)
    is_login_form = not challenge and logins.is_login_form(page)
    is_shell = not (challenge or is_login_form or leads_on) and shells.is_shell(page)
    return PageFacts(page.size, fingerprint, challenge, is_login_form, is_shell, moves_to)


def refresh_of(document: Document, url: str, base: str, header: str | None) -> Refresh | None:
    """The refresh that a browser obeys, which is the first, with its reference made absolute."""
    if header and (refresh := read_refresh(header)):
        return refresh._replace(reference=urls.join(refresh.reference, url) or "")
    for meta in document.select("meta[http-equiv]"):
        if (meta.attr("http-equiv") or "").strip().lower() != "refresh" or meta.closest("noscript"):
            continue
        if refresh := read_refresh(meta.attr("content") or ""):
            reference = urls.with_query_in(document.encoding or "UTF-8", refresh.reference)
            return refresh._replace(reference=(reference and urls.join(reference, base)) or "")
    return None
