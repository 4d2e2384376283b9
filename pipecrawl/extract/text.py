"""A page's text: which part of the page it is, and the steps that turn that part into Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from turbohtml import Document, Element

from pipecrawl.extract import content, html, markdown
from pipecrawl.web import charsets, media, urls

_PLAIN_TEXT = ("text/plain", "text/markdown")
_PLACED = "html, head, body, li, dt, dd, caption, thead, tbody, tfoot, tr, th, td, pre > code"
"""These are never wrapped, since an element between one and its parent would break the list, table or code block."""
# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


@dataclass(frozen=True)
class Selection:
    """The user's --select, --drop and --no-links. A selector that is not valid raises InputError."""

    select: Sequence[str] = ()
    drop: Sequence[str] = ()
    links: bool = True

    def __post_init__(self) -> None:
        for option, selectors in (("select", self.select), ("drop", self.drop)):
            for css in selectors:
                html.check_selector(css, option)


MAIN_CONTENT = Selection()


class Text(NamedTuple):
    markdown: str
    document: Document | None = None
    """What is left of an HTML page."""
    matched: bool = True
    """False if --select matches nothing."""

    def plain(self) -> str:
        return self.markdown if self.document is None else markdown.plain(self.document)


def read(body: bytes, content_type: str | None, url: str, selection: Selection = MAIN_CONTENT) -> Text | None:
    """The selected part of HTML, or by default its main content. Plain text is taken whole; other types give None."""
    if media.is_html(content_type, body):
        return _read_html(body, content_type, url, selection)
    if media.essence(content_type) in _PLAIN_TEXT:
        return Text(charsets.decode(body, media.charset(content_type)), matched=not selection.select)
    return None


def words(body: bytes, content_type: str | None, url: str) -> set[str]:
    """The different words of the main content, in lower case."""
    found = read(body, content_type, url)
    return set(_WORD.findall(found.plain().lower())) if found else set()


def main_document(
    body: bytes, content_type: str | None, url: str, selection: Selection = MAIN_CONTENT, parsed: Document | None = None
) -> tuple[Document, str, bool]:
    """An HTML page with only its main content, the base of its links, and whether --select matches anything.

    This takes half as long as `read`. A caller that has parsed the body already may hand that over, to be changed.
    """
    document, base, matched = _selected(parsed or html.parse(body, content_type), url, selection)
    if not selection.select:
        content.keep_main(document)
        if not document.text.strip():  # No part of the page stands out.
            document, base, _ = _selected(html.parse(body, content_type), url, selection)
    return document, base, matched


def _read_html(body: bytes, content_type: str | None, url: str, selection: Selection) -> Text:
    document, base, matched = main_document(body, content_type, url, selection)
    written = markdown.render(document, base, selection.links)
    if selection.select or selection.drop or (written and document.text.strip()):
        return Text(written, document, matched)
    # All that is left is text that Markdown has no place for, such as the title.
    if (rest := html.parse(body, content_type).remove("script, style").text).strip():
        document = html.parse(b"", None)
        document.select("body")[0].text = rest
        written = markdown.render(document, base)
    return Text(written, document)


def _selected(document: Document, url: str, selection: Selection) -> tuple[Document, str, bool]:
    """The visible part of the selection, the base of its links, and whether --select matches anything."""
    base = urls.base_of(url, html.declared_base(document))
    content.fill_streamed(document)
    # These are found first, since pruning could change what their selector matches.
    dropped = document.select(", ".join(selection.drop)) if selection.drop else []
    matched = not selection.select or _keep_only(document, ", ".join(selection.select))
    for element in dropped:
        element.extract()
    markdown.prepare(document)
    content.drop_unseen(document)
    return document, base, matched


def _keep_only(document: Document, wanted: str) -> bool:
    """Removes all but the matches and the elements around them. False if there is no match."""
    matched = document.select_one(wanted) is not None
    apart = document.select(f":is({wanted}):not(:is({wanted}) *, {_PLACED})")
    document.prune(wanted)
    for element in apart:  # Without the text between them, "1" and "2" would become "12".
        element.wrap(Element("div"))
    return matched
