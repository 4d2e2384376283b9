"""Writes a document as Markdown or as plain text, without changing what it says.

turbohtml does the writing. The modules here first rewrite the document into the few elements that it writes well,
because it falls back on raw HTML for anything else, such as a table with spans.
"""

from turbohtml import Document, Markdown, PlainText

from pipecrawl.extract.markdown import (
    blocks,
    code,
    digits,
    emphasis,
    footnotes,
    formulas,
    icons,
    inline,
    lists,
    marks,
    references,
    tables,
    tabs,
    tree,
)

_MARKDOWN = Markdown(converters={marks.VERBATIM: marks.write_verbatim, footnotes.NOTE: footnotes.write})
_PLAIN = PlainText(bullet="")


def prepare(document: Document) -> None:
    """Turns what lives in scripts, pictures and hidden elements into plain elements, before those are removed."""
    formulas.convert_elements(document)
    inline.divide_fractions(document)
    code.fence_listings(document)
    tabs.unfold(document)
    icons.spell_out(document)
    blocks.keep_asides(document)


def render(document: Document, base: str, links: bool = True) -> str:
    """The document as Markdown. Without `links`, link targets and image addresses are left out."""
    classes = tree.Classes(document)
    references.reveal_emails(document)
    text = document.text
    marks.clear(document, text)
    formulas.convert_custom_elements(document)
    footnotes.convert(document)
    inline.convert_ruby(document)
    inline.convert_classes(classes)
    inline.convert_scripts(document)
    blocks.keep_styled_lines(document)
    code.convert(document, classes)
    digits.separate(document)
    inline.separate_words(document, classes)
    blocks.convert(document, classes)
    formulas.convert_images(document)
    references.resolve(document, base, links)
    tables.flatten_layouts(document)
    formulas.convert_text(document, text)
    lists.convert(document)
    marks.protect_text(document, text)
    emphasis.mark(document)
    tables.convert(document)
    blocks.simplify(document)
    written = marks.escape_dollars(document.to_markdown(_MARKDOWN), "$" in text and formulas.present(document))
    return marks.as_markdown(emphasis.write(written))


def plain(document: Document) -> str:
    """The text without any markup. It is called after `render`, on the same document."""
    tables.separate_by_tabs(document)
    tree.rename(document, "blockquote", "div")
    return marks.as_plain(document.to_text(_PLAIN))
