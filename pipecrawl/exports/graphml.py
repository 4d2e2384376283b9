"""The GraphML export: a node for each URL, an edge for each link and redirect."""

from collections.abc import Iterator
from html import escape

from pipecrawl.model.states import Role
from pipecrawl.model.text import printable
from pipecrawl.store.database import Database
from pipecrawl.store.lookups import select

_NODE_KEYS = {"host": "string", "state": "string", "hops": "int", "http_status": "int", "title": "string"}
_EDGE_KEYS = {"kind": "string", "text": "string", "rel": "string"}

_NODES = """
SELECT v.url, v.host, v.state, v.hops, v.http_status,
    CASE v.state WHEN 'crawled' THEN (SELECT title FROM pages p WHERE p.crawl_id = v.crawl_id AND p.url = v.url) END
FROM urls v WHERE v.crawl_id = ?
"""

# Sitemap files are no nodes, so no edge may touch one.
_EDGES = f"""
SELECT s.text, t.text, e.kind, e.text, e.rel
FROM (
    SELECT crawl_id, source_id, target_id, kind, text, rel FROM link WHERE crawl_id = ?
    UNION ALL
    SELECT crawl_id, url_id, redirect_id, 'redirect', NULL, NULL FROM visit
    WHERE crawl_id = ? AND redirect_id IS NOT NULL AND role != {Role.SITEMAP}
) e
CROSS JOIN visit v ON v.crawl_id = e.crawl_id AND v.url_id = e.target_id AND v.role != {Role.SITEMAP}
CROSS JOIN url s ON s.id = e.source_id
CROSS JOIN url t ON t.id = e.target_id
"""


def lines(db: Database, crawl_id: int) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, keys in (("node", _NODE_KEYS), ("edge", _EDGE_KEYS)):
        for name, kind in keys.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
    yield f'<graph id="crawl-{crawl_id}" edgedefault="directed">'
    for url, *values in select(db, _NODES, crawl_id):
        yield f'<node id="{_xml(url)}">{_data(_NODE_KEYS, values)}</node>'
    for source, target, *values in select(db, _EDGES, crawl_id, crawl_id):
        yield f'<edge source="{_xml(source)}" target="{_xml(target)}">{_data(_EDGE_KEYS, values)}</edge>'
    yield "</graph>"
    yield "</graphml>"


def _data(keys: dict[str, str], values: list[object]) -> str:
    pairs = zip(keys, values, strict=True)
    return "".join(f'<data key="{key}">{_xml(str(value))}</data>' for key, value in pairs if value not in (None, ""))


def _xml(text: str) -> str:
    """XML forbids two non-characters as well as most control characters."""
    return escape(printable(text)).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
