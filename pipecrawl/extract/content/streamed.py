"""React's streamed pages, which arrive as placeholders first and as hidden segments later."""

import re
from contextlib import suppress

from turbohtml import Comment, Document, Element, Node

_ID = re.compile(r"(.*)([BPS]):([0-9a-f]+)")
_MOVE = re.compile(r'\$R[CRS]\("([^"]+)","([^"]+)"')
_LONGEST_FALLBACK = 100


def fill_streamed(document: Document) -> None:
    """Puts content that the server streamed late in the place where the page's script would put it."""
    places = {template.attr("id") or "": template for template in document.select("template[id]")}
    if not places:
        return
    segments = [element for element in document.select('[id*="S:"]') if element.closest("[hidden]") is not None]
    named: dict[str, str] = {}
    for script in document.select("script") if segments else ():
        for first, second in _MOVE.findall(script.text):
            named[first], named[second] = second, first
    fallbacks = {place: _fallback(place) for name, place in places.items() if segments and "B:" in name}
    for segment in segments:
        if not (name := _ID.fullmatch(segment.attr("id") or "")):
            continue
        # The script names the place. Without one, a segment belongs to the place that has its number.
        keys = named.get(name[0]), f"{name[1]}B:{name[3]}", f"{name[1]}P:{name[3]}"
        place = next((places.pop(key) for key in keys if key in places), None)
        if place is None or place.parent is None:
            continue
        # Moving a segment into itself is refused.
        with suppress(ValueError):
            place.replace_with(segment)
            segment.unwrap()
            for node in fallbacks.get(place, ()):
                node.extract()


def _fallback(place: Element) -> list[Node]:
    """What is shown while the segment loads. Comments mark where each such boundary begins and ends."""
    if not isinstance(place.previous_sibling, Comment):
        # A minifier has stripped the comments, so only a short next element is taken for it.
        node = place.next_sibling
        is_fallback = isinstance(node, Element) and not _ID.fullmatch(node.attr("id") or "")
        return [node] if node and is_fallback and len(node.text) <= _LONGEST_FALLBACK else []
    nodes: list[Node] = []
    depth = 0
    for sibling in place.next_siblings:
        if isinstance(sibling, Comment) and sibling.data.startswith(("$", "/$")):
            depth += 1 if sibling.data[0] == "$" else -1
            if sibling.data == "$?":
                break  # The next boundary is waiting too, so this one was not closed.
        if depth < 0:
            return nodes
        nodes.append(sibling)
    return []
