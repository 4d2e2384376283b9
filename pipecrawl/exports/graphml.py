"""The GraphML export: a node for each URL, an edge for each link and redirect."""

from collections.abc import Iterable, Iterator
from html import escape

from pipecrawl.model.text import printable
from pipecrawl.store import graph, pages, redirects
from pipecrawl.store.database import Database

_NODE_KEYS = {"host": "string", "state": "string", "hops": "int", "http_status": "int", "title": "string"}
_EDGE_KEYS = {"kind": "string", "text": "string", "rel": "string"}


def lines(db: Database, crawl_id: int, crawled_only: bool = False) -> Iterator[str]:
    nodes, edges = graph.nodes(db, crawl_id), graph.edges(db, crawl_id)
    if crawled_only:
        kept = {url: url for url in pages.urls_by_id(db, crawl_id).values()}
        # A link to a redirect leads to the page behind it, or the graph would fall apart.
        ends = kept | redirects.landings(redirects.by_url(db, crawl_id), kept)
        nodes = (node for node in nodes if node[0] in kept)
        edges = ((edge[0], ends[edge[1]], *edge[2:]) for edge in edges if edge[0] in kept and edge[1] in ends)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, keys in (("node", _NODE_KEYS), ("edge", _EDGE_KEYS)):
        for name, kind in keys.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
    yield f'<graph id="crawl-{crawl_id}" edgedefault="directed">'
    for url, *values in nodes:
        yield f'<node id="{_xml(url)}">{_data(_NODE_KEYS, values)}</node>'
    for source, target, *values in edges:
        yield f'<edge source="{_xml(source)}" target="{_xml(target)}">{_data(_EDGE_KEYS, values)}</edge>'
    yield "</graph>"
    yield "</graphml>"


def _data(keys: dict[str, str], values: Iterable[object]) -> str:
    pairs = zip(keys, values, strict=True)
    return "".join(f'<data key="{key}">{_xml(str(value))}</data>' for key, value in pairs if value not in (None, ""))


def _xml(text: str) -> str:
    """XML forbids two non-characters as well as most control characters."""
    return escape(printable(text)).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
