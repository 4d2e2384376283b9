"""Finds a page's title and links, with either scanner."""

from collections.abc import Sequence

from pipecrawl.extract import html, links
from pipecrawl.model.parsed import Scan
from pipecrawl.model.reasons import Reason
from pipecrawl.model.wording import because

MAX_BYTES = 16 * 1024 * 1024


def scan(
    body: bytes, url: str, content_type: str | None, *, soup: bool, assets: bool, strip: Sequence[str], robot: str
) -> Scan:
    """Scans HTML that came from `url`. `robot` is our user agent, and `strip` holds query parameters to drop."""
    tags = links.LINK_TAGS + links.ASSET_TAGS if assets else links.LINK_TAGS
    head = _head(body)
    if soup:
        from pipecrawl.extract.soup import outline

        found = links.collect(outline(head, content_type, tags), url, strip=strip, robot=robot)
    else:
        found = links.collect(html.outline(head, content_type, tags), url, strip=strip, robot=robot)
    if len(body) > MAX_BYTES and found.note is None:
        return found._replace(note=because(Reason.TOO_LONG_TO_SCAN, megabytes=MAX_BYTES >> 20))
    return found


def _head(body: bytes) -> bytes:
    if len(body) <= MAX_BYTES:
        return body
    # Cut before a tag: half a character would make undeclared UTF-8 pass for another encoding.
    cut = body.rfind(b"<", MAX_BYTES // 2, MAX_BYTES + 1)
    return body[: cut if cut > 0 else MAX_BYTES]
