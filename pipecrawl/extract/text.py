"""A page's text: which part of the page it is, and the steps that turn that part into Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from turbohtml import Document, Element, SelectorSyntaxError

from pipecrawl.errors import InputError
from pipecrawl.extract import content, html, markdown
from pipecrawl.web import urls


@dataclass(frozen=True)
class Selection:
    """The user's --select, --drop and --no-links. A selector that is not valid raises InputError."""

    select: Sequence[str] = ()
    drop: Sequence[str] = ()
    links: bool = True

    def __post_init__(self) -> None:
        for option, selectors in (("select", self.select), ("drop", self.drop)):
            for css in selectors:
                try:
                    Element("p").matches(css)
                except SelectorSyntaxError as error:
                    raise InputError(f"--{option} needs a CSS selector, not {css!r}: {error}.", option) from None


MAIN_CONTENT = Selection()


class Text(NamedTuple):
    markdown: str
    document: Document
    """What is left of the page."""

    def plain(self) -> str:
        return markdown.plain(self.document)


def read(body: bytes, content_type: str | None, url: str, selection: Selection = MAIN_CONTENT) -> Text:
    """The selected part of the page. Without a selection it is the main content, or all if no such part stands out."""
    document, base = _selected(body, content_type, url, selection)
    if not selection.select:
        content.keep_main(document)
        if not document.text.strip():
            document, base = _selected(body, content_type, url, selection)
    written = markdown.render(document, base, selection.links)
    if selection.select or selection.drop or (written and document.text.strip()):
        return Text(written, document)
    # All that is left is text that Markdown has no place for, such as the title.
    rest = html.parse(body, content_type).remove("script, style").text
    if not rest.strip():
        return Text(written, document)
    document = html.parse(b"", None)
    document.select("body")[0].text = rest
    return Text(markdown.render(document, base), document)


def _selected(body: bytes, content_type: str | None, url: str, selection: Selection) -> tuple[Document, str]:
    """The visible part of the selection, and the base of its links."""
    document = html.parse(body, content_type)
    base = urls.base_of(url, html.declared_base(document))
    content.fill_streamed(document)
    if selection.select or selection.drop:
        # Both are matched first, since taking one part out could change what the other selector matches.
        dropped = document.select(", ".join(selection.drop)) if selection.drop else []
        if selection.select:
            document.prune(", ".join(selection.select))
        for element in dropped:
            element.extract()
    markdown.prepare(document)
    content.drop_unseen(document)
    return document, base
