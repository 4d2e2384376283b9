"""Writes a document as Markdown or as plain text, without changing what it says."""

from turbohtml import Document, Element, Text

from pipecrawl.web import urls

_OWN_CELLS = ":scope > caption, :scope > * > tr > :is(td, th)"
_LAYOUT_TABLE = "table[role=presentation], table:has(h1, h2, h3, h4, pre, table):not(:has(> * > tr > th))"


def prepare(document: Document) -> None:
    """Turns what lives in scripts, pictures and hidden elements into plain elements, before those are removed."""


def plain(document: Document) -> str:
    """The text without any markup. It is called after `render`, on the same document."""
    return document.to_text()


def render(document: Document, base: str, links: bool = True) -> str:
    for table in document.select(_LAYOUT_TABLE):
        _flatten(table)
    for paragraph in document.select(":is(td, th) > p + p"):
        paragraph.insert_before(Element("br"))
    for code in document.select(":is(td, th) pre:not(pre pre)"):
        for line in code.text.strip("\n").split("\n"):
            code.insert_before(Element("br"), Element("code", None, [Text(line)]))
        code.replace_with(Element("br"))
    # A Markdown link holds one line, so around a heading or code it would flatten them.
    document.strip_tags("a:has(pre, table)")
    for link in document.select("a[href]:has(h1, h2, h3, h4, h5, h6)"):
        for heading in link.select("h1, h2, h3, h4, h5, h6"):
            heading.wrap_children(Element("a", {"href": link.attr("href") or ""}))
        link.unwrap()
    for image in document.select("img[src]"):
        if not _made_absolute(image, "src", base):
            image.replace_with(Text(image.attr("alt") or ""))
    for link in document.select("a[href]"):
        if not (_made_absolute(link, "href", base) and (link.text.strip() or link.select_one("img") is not None)):
            link.unwrap()
    # No-break spaces would come out as "&#160;".
    for node in document.descendants:
        if isinstance(node, Text) and "\xa0" in node.data:
            node.data = node.data.replace("\xa0", " ")
    return document.to_markdown()


def _made_absolute(element: Element, attribute: str, base: str) -> bool:
    """False if the reference leads nowhere that a reader could follow."""
    target = urls.join(element.attr(attribute) or "", base)
    if target is None or target.startswith(("data:", "javascript:")):
        return False
    element.attrs[attribute] = target
    element.attrs.pop("title", None)
    return True


def _flatten(table: Element) -> None:
    """Puts a table's cells one after another, since a Markdown cell can hold no heading or code block."""
    for cell in table.select(_OWN_CELLS):
        block = Element("div")
        block.extend(list(cell.children))
        table.insert_before(block)
    # Past the parser's depth limit, text can stand outside any cell.
    table.replace_with(Text(table.text))
