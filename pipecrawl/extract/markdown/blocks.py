"""Admonitions, definition lists, folded sections and line breaks."""

import re
from collections.abc import Iterator

from turbohtml import Document, Element, Node, Text

from pipecrawl.extract.markdown import footnotes, marks, tree

_WARNINGS = ("warning", "caution", "danger")
_ADMONITIONS = (
    *_WARNINGS,
    *("note", "tip", "hint", "important", "attention", "seealso"),
    *("admonition", "admonitionblock", "theme-admonition", "callout", "custom-block", "custom-container"),
    *("alert", "markdown-alert", "notecard", "starlight-aside"),
)
_TITLE_CLASS = re.compile("title|heading|header|label", re.IGNORECASE)
_ASIDES = (
    "aside:is([class*=footnote], [role^=doc-], [role=note], " + ", ".join(f".{name}" for name in _ADMONITIONS) + ")"
)
_LONGEST_TITLE = 120
_WRITTEN = f"a, img, br, td, {tree.BLOCKS}, {tree.CODE}, q, html, body, {marks.VERBATIM}, {footnotes.NOTE}"
# turbohtml writes deeper nesting as HTML. A list counts as two levels and a quotation as one.
_DEEPEST = 16


def keep_asides(document: Document) -> None:
    """An aside that is a footnote or an admonition is part of the text, and must not be taken for a sidebar."""
    for aside in document.select(_ASIDES):
        aside.tag = "div"
    for title in document.select("section > aside:not(.contents) > p:is(.sidebar-title, .topic-title)"):
        # These are Sphinx's boxes within the text.
        box = title.closest("aside") or title
        box.tag, box.attrs["class"], title.attrs["class"] = "div", "admonition", "admonition-title"


def convert(document: Document, classes: tree.Classes) -> None:
    for block in document.select("blockquote > :is(pre, table):only-child"):
        # Old pages use a quotation to indent.
        if isinstance(quote := block.parent, Element) and quote.text.strip() == block.text.strip():
            quote.tag = "div"
    noted = document.select("div[role=note]:not(.footnote, .citation)")
    for box in dict.fromkeys([*classes.select(_ADMONITIONS), *noted]):
        if box.matches("div, section, details, p") and not tree.is_blank(box) and not box.select_one("h1, h2, article"):
            _quote(box)
    for term in tree.each(document, "dt", "summary", "legend"):
        _embolden(term)
    for block in tree.each(document, "h1", "h2", "h3", "h4", "h5", "h6", "blockquote"):
        if tree.is_blank(block):
            block.extract()
        elif block.tag != "blockquote" and block.select_one("pre, table") is not None:
            # A heading that was never closed holds the blocks after it.
            block.tag = "div"


def keep_styled_lines(document: Document) -> None:
    """Keeps the line ends that an inline style shows. turbohtml would take all such prose for code."""
    for element in document.select("[style*=white-space i]:not(pre span)"):
        style = re.search(r"white-space: *(pre\S*?) *(?:[;!]|$)", element.attr("style") or "")
        del element.attrs["style"]
        if style is None or "\n" not in element.text.strip() or element.closest("pre") is not None:
            continue
        if style[1] == "pre" and element.matches(f":is(div, code):not(:has(p, table, {tree.HEADINGS}))"):
            element.tag = "pre"
        elif element.select_one(tree.BLOCKS) is None:
            for node in [node for node in element.descendants if isinstance(node, Text) and "\n" in node.data]:
                first, *lines = node.data.split("\n")
                node.replace_with(Text(first), *(part for line in lines for part in (Element("br"), Text(line))))


def _quote(box: Element) -> None:
    if box.matches(":is(td, th, a) *, blockquote > :only-child"):
        return
    if box.has_class("admonitionblock"):
        # Asciidoctor sets the title beside the text in a table.
        tree.rename(box, ":scope > table, :scope > table > *, :scope > table > * > tr, td.icon, td.content", "div")
    box.tag = "blockquote"
    first = next((node for node in box.descendants if isinstance(node, Element) and _is_title(node)), None)
    text = box.text.lstrip()
    if first is not None and text.startswith(first.text.strip()):
        _embolden(first)
    elif kind := next((kind for kind in _WARNINGS if kind in tree.class_of(box) and kind not in text[:40].lower()), ""):
        # Only its colour said that this is a warning.
        box.insert(0, tree.title(kind.capitalize()))


def _is_title(element: Element) -> bool:
    named = element.tag == "summary" or element.matches(tree.HEADINGS) or _TITLE_CLASS.search(tree.class_of(element))
    return bool(named) and 0 < len(element.text.strip()) <= _LONGEST_TITLE


def _embolden(title: Element) -> None:
    if not title.matches(f"{tree.HEADINGS}, b, strong, a, {tree.CODE}"):
        title.wrap_children(Element("b"))
        title.tag = "div"


def simplify(document: Document) -> None:
    """Leaves only what is to be written. Anything else would come out as empty lines or as HTML."""
    tree.rename(document, "form, fieldset, center, hgroup, dialog, option", "div")
    document.remove("video, audio").strip_tags(f":not({_WRITTEN})")
    for line_break in document.select("br"):
        _place_break(line_break)
    _limit_depth(document)


def _place_break(line_break: Element) -> None:
    """Markdown has a line break only between two lines of text. Two in a row end a paragraph."""
    before = tree.first_element(line_break.previous_siblings)
    after = tree.first_element(line_break.next_siblings)
    if line_break.closest("a, code, kbd, samp") is not None:
        line_break.replace_with(Text(" "))
    elif _ends_line(before, line_break.previous_siblings) or _ends_line(after, line_break.next_siblings):
        line_break.tag = "div"


def _ends_line(neighbour: Element | None, siblings: Iterator[Node]) -> bool:
    if neighbour is not None:
        return neighbour.matches(f"br, {tree.BLOCKS}")
    return not any(isinstance(node, Text) and node.data.strip() for node in siblings)


def _limit_depth(document: Document) -> None:
    """Writes the levels of lists and quotations that are nested too deeply as plain paragraphs."""
    nesting = "ul, ol, menu, blockquote"
    depths: dict[Element | None, int] = {None: 0}
    for element in document.select(nesting):
        outer = element.parent.closest(nesting) if element.parent is not None else None
        depths[element] = depths[outer] + (1 if element.tag == "blockquote" else 2)
    for deep in [element for element, depth in depths.items() if element is not None and depth > _DEEPEST]:
        tree.rename(deep, ":scope > li", "div")
        deep.tag = "div"
