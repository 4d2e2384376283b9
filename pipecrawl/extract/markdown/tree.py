"""Small tools for finding and rewriting elements."""

import re
from collections.abc import Iterable, Iterator
from typing import cast

from turbohtml import Document, Element, Node, NodeFilter, NodeIterator, Text

HEADINGS = "h1, h2, h3, h4, h5, h6"
BLOCKS = (
    f"{HEADINGS}, p, div, pre, blockquote, ul, ol, menu, li, dl, dt, dd, table, caption, tr, hr, figure, figcaption,"
    "details, summary, section, article, aside, header, footer, main, nav, address, center, form, fieldset, hgroup"
)
CODE = "pre, code, kbd, samp"


class Classes:
    """The class names in a document. A search for a class walks the whole tree, so absent ones are not sought."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.names = set(" ".join(cast(list[str], document.xpath("//@class"))).split())

    def select(self, names: Iterable[str]) -> list[Element]:
        """The elements that have any of these classes."""
        found = [f'[class~="{name}"]' for name in self.names.intersection(names) if re.fullmatch(r"[\w-]+", name)]
        return self._document.select(", ".join(sorted(found)[:20])) if found else []


def each(root: Node, *selectors: str) -> Iterator[Element]:
    """The matches of one selector after another. A selector for one tag uses an index, which a list of them cannot."""
    for selector in selectors:
        for element in root.select(selector):
            if element.parent is not None:
                yield element


def texts(root: Node) -> list[Text]:
    return cast(list[Text], list(NodeIterator(root, NodeFilter.SHOW_TEXT)))


def by_id(document: Document) -> dict[str | None, Element]:
    return {element.attr("id"): element for element in reversed(document.select("[id]"))}


def class_of(element: Element) -> str:
    return element.attr("class") or ""


def child_elements(node: Node) -> list[Element]:
    return [child for child in node.children if isinstance(child, Element)]


def first_element(nodes: Iterable[Node]) -> Element | None:
    """The first of these nodes that is an element, unless some text comes before it."""
    for node in nodes:
        if isinstance(node, Element):
            return node
        if isinstance(node, Text) and node.data.strip():
            break
    return None


def one_line(text: str) -> str:
    return " ".join(text.split())


def is_blank(element: Element) -> bool:
    return not element.text.strip(" \t\r\n\xa0\u200b") and element.select_one("img") is None


def rename(root: Node, selector: str, tag: str) -> None:
    for element in root.select(selector):
        element.tag = tag


def surround(element: Element, before: str, after: str) -> None:
    element.insert_before(Text(before))
    element.insert_after(Text(after))


def prefix(element: Element, node: Node) -> None:
    """Puts a node at the start of the element's first paragraph."""
    while (first := first_element(element.children)) is not None and first.tag in ("p", "div"):
        element = first
    element.insert(0, node)


def title(text: str) -> Element:
    """A paragraph in bold, which is how Markdown labels what follows without adding a heading to the page."""
    return Element("p", None, [Element("b", None, [Text(text)])])
