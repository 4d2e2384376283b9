"""Everything that needs turbohtml: the encoding decision, the fast scan and Markdown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import turbohtml.detect
from turbohtml import Document, Element, Text

from pipecrawl.core import media, urls
from pipecrawl.core.links import Outline

_INERT = "template:not([shadowrootmode])"


def parse(body: bytes, content_type: str | None) -> Document:
    """The page as a browser builds it. A byte order mark names the encoding, else the header, else a meta tag."""
    label = media.charset(content_type)
    if label and label.isascii() and label.isprintable():
        with suppress(LookupError):
            return turbohtml.parse(body, encoding=label, positions=False, allow_declarative_shadow_roots=False)
    return turbohtml.parse(body, positions=False, allow_declarative_shadow_roots=False)


def decode(body: bytes, content_type: str | None) -> tuple[str, str]:
    """The text that `parse` reads, and the WHATWG name of its encoding."""
    encoding = parse(body, content_type).encoding or "UTF-8"
    # turbohtml.detect registers these codecs. Python's own, under the same names, map some bytes differently.
    return body.decode(f"whatwg-{encoding}", "replace").removeprefix("\ufeff"), encoding


def outline(body: bytes, content_type: str | None, tags: Sequence[str]) -> Outline[Element]:
    document = parse(body, content_type)
    document.remove(_INERT)
    title = document.select_one("title:not(svg title)")
    elements = ((element.tag, element.attr, element) for element in document.select(",".join(tags)))
    return Outline(
        document.encoding or "UTF-8", None if title is None else title.text, _base(document), elements, _contents
    )


def markdown(body: bytes, content_type: str | None, url: str) -> str:
    document = parse(body, content_type)
    document.resolve_links(urls.base_of(url, _base(document)))
    return (document.select_one("main, [role=main]") or document).to_markdown()


def _base(document: Document) -> str | None:
    base = document.select_one("base[href]")
    return None if base is None else base.attr("href")


def _contents(element: Element) -> Iterator[tuple[str, str]]:
    hidden = False
    for node in element.descendants:
        if isinstance(node, Element):
            hidden = node.tag in ("script", "style") and len(node) > 0
            yield node.tag, node.attr("alt") or ""
        else:
            yield "", node.text if isinstance(node, Text) and not hidden else ""
            hidden = False
