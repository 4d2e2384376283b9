"""A page as turbohtml builds it: the encoding decision and the fast scan."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import turbohtml
from turbohtml import Document, Element, SelectorSyntaxError, Text

from pipecrawl.errors import InputError
from pipecrawl.extract import css, embedded, xhtml
from pipecrawl.extract.links import BREAKS, MAX_LINKS, NODES_PER_TEXT, Outline
from pipecrawl.web import charsets, media

_INERT = "template:not([shadowrootmode])"
_WITH_BACKGROUND = ":is(body, table, tr, td, th)[background]"
_parse = partial(turbohtml.parse, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False)


def parse(body: bytes, content_type: str | None) -> Document:
    """The page as a browser builds it.

    A byte order mark names the encoding, else the header, else the page's own declaration, else its content.
    """
    body = xhtml.as_html(body, content_type)
    label = media.charset(content_type) or xhtml.declared_encoding(body, content_type)
    if label and label.isascii() and label.isprintable():
        with suppress(LookupError):
            return _parse(body, encoding=label)
    return _parse(body)


def decode(body: bytes, content_type: str | None) -> str:
    """The page's source as text, in the encoding that `parse` chooses."""
    return charsets.decode(body, parse(body, content_type).encoding)


def parse_live(body: bytes, content_type: str | None) -> Document:
    """The page without its templates, which take no effect until a script uses them."""
    return drop_templates(parse(body, content_type))


def drop_templates(document: Document) -> Document:
    # Looking for one tag uses an index, while removing walks the whole tree.
    return document if document.select_one("template") is None else document.remove(_INERT)


def outline(document: Document, tags: Sequence[str]) -> Outline[Element]:
    elements = ((element.tag, element) for element in document.iter_elements(tags))
    nexts = [link.attr for link in document.select("link[rel~=next i]")]
    return Outline(
        document.encoding or "UTF-8",
        title_of(document),
        declared_base(document),
        elements,
        Element.attr,
        nexts,
        _text_or_contents,
    )


def title_of(document: Document) -> str | None:
    title = document.select_one("title:not(svg title)")
    return None if title is None else title.text


def labelled_links(document: Document) -> Iterator[tuple[str, str]]:
    """The reference and all the words of each anchor, with those of its images. White space is not tidied."""
    # Only a link with more than running text needs a walk through its parts.
    composite = set(document.select(f"a:has({', '.join(BREAKS)}, img, svg, script, style, a, span + span)"))
    for link in document.select("a[href]")[:MAX_LINKS]:
        parts = islice(_contents(link), NODES_PER_TEXT) if composite and link in composite else None
        yield link.attr("href") or "", " ".join(text for _, text in parts) if parts else link.text
    yield from ((area.attr("href") or "", area.attr("alt") or "") for area in document.select("area[href]"))


def styled_assets(document: Document) -> Iterator[tuple[str, str]]:
    """What the page's own styles and `background` attributes name, each with its `rel`."""
    backgrounds = (element.attr("background") or "" for element in document.select(_WITH_BACKGROUND))
    yield from ((reference, "") for reference in backgrounds if reference.strip()[:1] not in ("", "#"))
    in_attributes = (element.attr("style") or "" for element in document.select("[style*='(']"))
    for text in dict.fromkeys((*(element.text for element in document.select("style")), *in_attributes)):
        yield from css.references(text[: css.MAX_BYTES], is_cut=len(text) > css.MAX_BYTES)


def previews(document: Document) -> Iterator[str]:
    """The references of og:image."""
    return filter(None, (embedded.preview(meta.attr) for meta in document.select("meta")))


def declared_base(document: Document) -> str | None:
    base = document.select_one("base[href]")
    return None if base is None else base.attr("href")


def check_selector(selector: str, option: str) -> None:
    """Raises InputError, naming the option, unless the CSS selector is valid."""
    try:
        Element("p").matches(selector)
    except SelectorSyntaxError as error:
        cause = str(error).rpartition('": ')[2]  # It begins by repeating the selector.
        raise InputError(
            f"--{option.replace('_', '-')} needs a CSS selector, not {selector!r}: {cause}.", option
        ) from None


def _text_or_contents(element: Element) -> str | Iterator[tuple[str, str]]:
    return child.text if len(element) == 1 and type(child := element[0]) is Text else _contents(element)


def _contents(element: Element) -> Iterator[tuple[str, str]]:
    hidden = False
    for node in element.descendants:
        if isinstance(node, Element):
            hidden = node.tag in ("script", "style") and len(node) > 0
            yield node.tag, node.attr("alt") or ""
        else:
            yield "", node.text if isinstance(node, Text) and not hidden else ""
            hidden = False
