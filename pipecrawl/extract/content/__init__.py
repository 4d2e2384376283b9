"""Finds a page's main content by taking away what surrounds it."""

import re

from turbohtml import Document, Element, Node

_NEVER_SHOWN = "head, title, script, style, iframe, template:not([shadowrootmode])"
_CONTROLS = "select, svg, dialog, a.headerlink, a.hash-link, button[class*=copy i]"
_MAIN = ":is(main, [role=main]):not([hidden])"
_LANDMARKS = (
    "nav, search, [role=navigation], [role=banner], [role=contentinfo], [role=search], [role=complementary],"
    ":is(header, footer, aside):not(:is(article, section, main, [role=main]) *)"
)
# A name is only a hint: a restaurant's "menu" is content. What the element holds decides.
_SUSPECTS = ":is(div, ul, ol, table, form, img):is([class], [id]):not(pre *)"
_NAVIGATION_NAME = re.compile(
    r"(?<![a-z])(?:(?:top|main|site|sub|side)?(?:nav|menu)(?:bar|igation|header|footer)?"
    r"|breadcrumbs?|sidebar|footer|masthead|pagination|logo|tagline)(?![a-z])"
)
_CONTENTS_NAME = re.compile(r"(?<![a-z])toc(?![a-z])")
_CONTENT = "h1, pre, article"
# Characters outside links that navigation may hold: when it has no links, and when it has.
_SLOGAN = 50
_SHORT_TEXT = 200


def fill_streamed(document: Document) -> None:
    """Puts content that the server streamed late in the place where the page's script would put it."""


def drop_unseen(document: Document) -> None:
    """Removes what a reader does not see as text."""
    document.remove(_NEVER_SHOWN)


def keep_main(document: Document) -> None:
    """Removes all but the main content. `drop_unseen` comes first."""
    document.remove(_CONTROLS)
    heading = document.select_one("h1")
    if any(main.text.strip() for main in document.select(_MAIN)):
        document.prune(_MAIN)
    _drop_navigation(document)
    if heading is not None and document.text.strip() and document.select_one("h1") is None:
        (document.select_one("body") or Element("body")).insert(0, heading)


def _drop_navigation(document: Document) -> None:
    half = _size(document) / 2
    for element in document.select(_LANDMARKS):
        # One that was never closed holds the rest of the page.
        if element.closest("html") is not None and _prose(element) <= half:
            element.extract()
    for element in document.select(_SUSPECTS):
        if element.closest("html") is None:
            continue
        names = f"{element.attr('class', '')} {element.attr('id', '')}".lower()
        if _NAVIGATION_NAME.search(names):
            allowance = _SLOGAN if element.select_one("a[href]") is None else max(_SHORT_TEXT, _size(element) / 4)
            is_navigation = _prose(element) <= min(half, allowance)
        else:
            is_navigation = _CONTENTS_NAME.search(names) is not None and _only_jumps(element)
        if is_navigation and element.select_one(_CONTENT) is None:
            element.extract()


def _size(node: Node) -> int:
    return len("".join(node.text.split()))


def _prose(element: Element) -> int:
    """How much of an element's text is outside links."""
    return _size(element) - sum(map(_size, element.select("a[href]:not(a[href] a)")))


def _only_jumps(element: Element) -> bool:
    """Whether it has links, and all lead to places on the same page."""
    hrefs = [link.attr("href") or "" for link in element.select("a[href]")]
    return bool(hrefs) and all(href.startswith("#") for href in hrefs) and _prose(element) <= _SHORT_TEXT
