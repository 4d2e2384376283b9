"""BeautifulSoup's view of a page. It is slow to import, so callers import this module only when asked to."""

import warnings
from collections.abc import Iterator, Sequence
from functools import partial

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PreformattedString, Script, Stylesheet

from pipecrawl.extract import html, xhtml
from pipecrawl.extract.links import Outline
from pipecrawl.web import charsets


def make_soup(body: bytes, content_type: str | None) -> BeautifulSoup:
    """The page parsed by lxml, from the same text as the fast scanner reads."""
    return _parse(html.decode(xhtml.as_html(body, content_type), content_type))


def outline(body: bytes, encoding: str, tags: Sequence[str]) -> Outline[Tag]:
    soup = _parse(charsets.decode(body, encoding))
    for template in soup.find_all("template", shadowrootmode=False):
        template.extract()
    title = next((tag.get_text() for tag in soup.find_all("title", limit=100) if not tag.find_parent("svg")), None)
    base = next((_attribute(tag, "href") for tag in soup.find_all("base", href=True)), None)
    elements = ((tag.name, tag) for tag in soup.find_all(list(tags)))
    nexts = [
        partial(_attribute, tag)
        for tag in soup.find_all("link")
        if "next" in (_attribute(tag, "rel") or "").lower().split()
    ]
    return Outline(encoding, title, base, elements, _attribute, nexts, _contents)


def _parse(text: str) -> BeautifulSoup:
    with warnings.catch_warnings():
        # Advice for programmers, set off by XHTML and by a page that holds only a URL.
        warnings.simplefilter("ignore", UnusualUsageWarning)
        return BeautifulSoup(text, "lxml")


def _attribute(tag: Tag, name: str) -> str | None:
    value = tag.get(name)
    return " ".join(value) if isinstance(value, list) else value


def _contents(tag: Tag) -> Iterator[tuple[str, str]]:
    # Not `descendants`, which first walks down to the last of them: quadratic for nested anchors.
    levels = [iter(tag.contents)]
    while levels:
        node = next(levels[-1], None)
        if node is None:
            levels.pop()
        elif isinstance(node, Tag):
            yield node.name, _attribute(node, "alt") or ""
            levels.append(iter(node.contents))
        elif isinstance(node, NavigableString):
            yield "", "" if isinstance(node, PreformattedString | Script | Stylesheet) else node
