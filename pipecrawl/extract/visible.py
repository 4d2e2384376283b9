"""What a reader without JavaScript sees of a page, and which parts of that are the site's furniture."""

import re
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, Element, Node

_SAMPLE = 400
LANDMARKS = (
    "nav, aside, dialog, search, :is(header, footer):not(article *), [role=navigation], [role=banner],"
    "[role=contentinfo], [role=complementary], [role=search], [role=dialog]"
)
_FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:(?:top|main|site|sub|side)?(?:nav|menu)(?:bar|igation)?|header|masthead|topbar|sidebar|breadcrumbs?"
    r"|dropdown|modal|popup|(?P<wordy>footer|cookies?|consent))(?![a-z])"
)
_CONTENT = "main, [role=main], article:not(:is(nav, aside, footer) *)"
# The characters outside links that furniture may hold: a mere box, and a place for small print.
_BOX_PROSE = 200
_SMALL_PRINT = 1500
# Boxes can nest, so measuring all of them would take quadratic time.
_MOST_BOXES = 200


class Visible(NamedTuple):
    document: Document
    """The page with its scripts and styles emptied. Their elements and attributes remain."""
    body: Element
    title: str
    text: str
    size: int
    scripts: list[tuple[str, list[Node]]]
    """The scripts that a browser would run, each as its `src` and the nodes of its inline code."""
    input_types: set[str]

    def code(self) -> str:
        return "\n".join(node.text for _, nodes in self.scripts for node in nodes)


def of(document: Document, title: str | None) -> Visible:
    """Empties the document's elements whose text is never shown."""
    scripts, body = [], document.select_one("body")
    # A search for one tag uses an index, which any change to the tree discards. So all searches come first.
    input_types = {(field.attr("type") or "text").lower() for field in document.select("input")}
    for element in [found for tag in ("script", "style", "iframe") for found in document.select(tag)]:
        nodes = [node.extract() for node in element.children] if len(element) else []
        if element.tag == "script" and _runs(element):
            scripts.append((element.attr("src") or "", nodes))

    text = "" if body is None else body.text
    return Visible(document, body or Element("body"), title or "", text, size_of(text), scripts, input_types)


def size_of(text: str) -> int:
    """The number of characters without white space. For a long text it is estimated from a sample."""
    if len(text) <= 4 * _SAMPLE:
        return _count(text)
    # One step alone could keep pace with a text that repeats itself.
    step = len(text) // _SAMPLE
    sample = text[::step] + text[:: step + 1]
    return len(text) * _count(sample) // len(sample)


def _count(text: str) -> int:
    return len(text.encode("latin-1", "replace").translate(None, b" \t\n\r\f\xa0"))


def prose_of(element: Element) -> int:
    """How much of an element's text is outside links."""
    return size_of(element.text) - sum(size_of(link.text) for link in element.select("a[href]:not(a[href] a)"))


def furniture(body: Element) -> list[Element]:
    """Its headers, menus, sidebars, footers and pop-ups. They may lie within each other."""
    named = (
        (box, name)
        for box in body.iter_elements(("div", "ul", "section", "table", "td"))
        if (name := _FURNITURE_NAME.search(f"{box.attr('class', '')} {box.attr('id', '')}".lower()))
    )
    # A name is only a hint, since a box such as "has-sidebar" holds the whole page. So may a header that is not closed.
    allowances = [(box, _SMALL_PRINT) for box in body.select(LANDMARKS)[:_MOST_BOXES]]
    allowances += [(box, _SMALL_PRINT if name["wordy"] else _BOX_PROSE) for box, name in islice(named, _MOST_BOXES)]
    return [box for box, most in allowances if box.select_one(_CONTENT) is None and prose_of(box) <= most]


def _runs(script: Element) -> bool:
    kind = (script.attr("type") or "").lower()
    # Loaders such as Cloudflare's put a prefix before the type.
    return not kind or kind.endswith(("script", "module", "babel"))
