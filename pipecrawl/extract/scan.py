"""Finds a page's title, links and facts, with either scanner."""

from collections.abc import Sequence
from functools import partial

from turbohtml import Document

from pipecrawl.extract import css, embedded, facts, html, links, scripts, versions, visible, xhtml
from pipecrawl.model.parsed import FoundLink, Scan
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import Kind
from pipecrawl.model.wording import because
from pipecrawl.web import urls

MAX_BYTES = 16 * 1024 * 1024


def scan(
    body: bytes,
    url: str,
    content_type: str | None,
    *,
    soup: bool,
    assets: bool,
    strip: Sequence[str],
    robot: str,
    render: str = "never",
    wait_for: str | None = None,
    refresh: str | None = None,
    link_header: str | None = None,
    with_repeats: bool = False,
) -> Scan:
    """Scans HTML that came from `url`. `robot` is our user agent, and `strip` holds query parameters to drop.

    `refresh` and `link_header` are the values of the reply's Refresh and Link headers. `render` and `wait_for` are
    the options of those names.
    """
    tags = links.LINK_TAGS + embedded.TAGS if assets else links.LINK_TAGS
    head = head_of(body)
    document = html.parse_live(head, content_type)
    collect = partial(
        links.collect,
        url=url,
        strip=strip,
        routes=render != "never",
        robot=robot,
        refresh=refresh,
        link_header=link_header,
        other_assets=_other_assets(document) if assets else (),
        with_repeats=with_repeats,
    )
    if soup:
        from pipecrawl.extract.soup import outline

        found, written = collect(outline(xhtml.as_html(head, content_type), document.encoding or "UTF-8", tags))
    else:
        found, written = collect(html.outline(document, tags))
    obeyed = facts.refresh_of(document, url, written.base, refresh)  # A search is quicker before the tree changes.
    page = visible.of(document, found.title)
    known = facts.read(page, found, written, url, strip, obeyed)
    if render == "auto":
        need, template = scripts.guess(page, known.is_shell, wait_for)
        known = known._replace(need=need, template=template)
    if assets:
        known = known._replace(versions=_versions(document, url, written.base, link_header, strip))
    found = found._replace(facts=known)
    if len(body) > MAX_BYTES and found.note is None:
        return found._replace(note=because(Reason.TOO_LONG_TO_SCAN, megabytes=MAX_BYTES >> 20))
    return found


def scan_style(body: bytes, url: str, content_type: str | None, strip: Sequence[str]) -> Scan:
    """Finds what a style sheet names. `body` may be cut off after `css.MAX_BYTES`."""
    found: dict[urls.Target, FoundLink] = {}
    for reference, rel in css.references(css.decode(body, content_type), is_cut=len(body) > css.MAX_BYTES):
        if target := urls.normalize(reference, url, strip):
            found.setdefault(target, FoundLink(*target, Kind.ASSET.value, "", rel))
    return Scan(None, list(found.values())[: links.MAX_LINKS], False, None)


def head_of(body: bytes) -> bytes:
    """As much of a page as is searched."""
    if len(body) <= MAX_BYTES:
        return body
    # Cut before a tag: half a character would make undeclared UTF-8 pass for another encoding.
    cut = body.rfind(b"<", MAX_BYTES // 2, MAX_BYTES + 1)
    return body[: cut if cut > 0 else MAX_BYTES]


def _other_assets(document: Document) -> list[tuple[str, str]]:
    return [*html.styled_assets(document), *((reference, "") for reference in html.previews(document))]


def _versions(
    document: Document, url: str, base: str, link_header: str | None, strip: Sequence[str]
) -> tuple[str, ...]:
    targets = (
        urls.normalize(each.address, None, strip) for each in versions.named_by(document, url, base, link_header)
    )
    own = {each.spelling for each in targets if each and urls.host_of(each.url) == urls.host_of(url)}
    return tuple(sorted(own - {url}))
