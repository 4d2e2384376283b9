"""Stand-ins for the marks that turbohtml would escape or write as HTML.

They are Unicode noncharacters, which are set aside for a program's own use. They are put into the document's text,
and replaced in what is written, in one way for Markdown and in another for plain text.
"""

import re

from turbohtml import Document, Element, Text

from pipecrawl.extract.markdown import tree

BOLD, ITALIC, STRUCK, RAISED, LOWERED = "\ufdd0\ufdd1", "\ufdd2\ufdd3", "\ufdd4\ufdd5", "\ufdd6\ufdd7", "\ufdd8\ufdd9"
"""Each is an opening and a closing character."""
CELL_BREAK = "\ufdda"
_DOLLAR = "\ufddb"
_UNDERSCORE = "\ufddc"
_ANY = re.compile("[\ufdd0-\ufddc]")

VERBATIM = "_verbatim"
"""No page can hold this element, since the name of a parsed tag begins with a letter."""

_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u2028\u2029]")
_INNER_UNDERSCORE = re.compile(r"_(?<=[^\W_]_)(?=[^\W_])")
_LIKE_FORMULA = re.compile(rf"{_DOLLAR}(?!\s)[^{_DOLLAR}]*(?<!\s){_DOLLAR}(?!\d)")
_BREAKS = re.compile(f"{CELL_BREAK}(?: *{CELL_BREAK})* ?")
_SCRIPT = re.compile(f"([{RAISED[0]}{LOWERED[0]}])([^{RAISED}{LOWERED}]*)[{RAISED[1]}{LOWERED[1]}](?=(\\w?))")
_LOW_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_READS_ON_THE_LINE = re.compile(r"st|nd|rd|th|\[.*\]|\W*")


def without_stand_ins(text: str) -> str:
    return text if text.isascii() else _ANY.sub("", text)


def clear(document: Document) -> None:
    """Removes the stand-ins that the page itself holds, which would let it write marks of its own."""
    if _ANY.search(document.text):
        for node in tree.texts(document):
            node.data = without_stand_ins(node.data)


def verbatim(markdown: str, plain: str) -> Element:
    """An element that is written as `markdown`, with no escaping."""
    return Element(VERBATIM, {"markdown": without_stand_ins(markdown)}, [Text(plain)])


def write_verbatim(element: Element, _content: str) -> str:
    return element.attr("markdown") or ""


def protect_text(document: Document) -> None:
    """Keeps odd spaces from coming out as "&#160;" and "max_size" as "max\\_size", and notes the dollar signs."""
    for node in tree.texts(document):
        original = node.data
        text = original.replace("\r", " ")
        if not text.isascii():
            text = "" if text == "\u200b" else _ODD_SPACE.sub(" ", text).replace("\xad", "").replace("\ufeff", "")
        if "_" in text:
            text = _INNER_UNDERSCORE.sub(_UNDERSCORE, text)
        if "$" in text and node.parent is not None and node.parent.closest(tree.CODE) is None:
            text = text.replace("$", _DOLLAR)
        if text != original:
            node.data = text


def escape_dollars(markdown: str, has_formulas: bool) -> str:
    """Escapes the page's own dollar signs where they could be taken for a formula's. Most prices stay as they are."""
    if _DOLLAR not in markdown:
        return markdown
    return "\n\n".join(
        paragraph.replace(_DOLLAR, "\\$" if has_formulas or _LIKE_FORMULA.search(paragraph) else "$")
        for paragraph in markdown.split("\n\n")
    )


def as_markdown(text: str) -> str:
    if CELL_BREAK in text:
        text = _BREAKS.sub(CELL_BREAK, text).replace(f" {CELL_BREAK}", CELL_BREAK)
        text = text.replace(f"{CELL_BREAK}|", " |").replace(f"|{CELL_BREAK}", "| ").replace(CELL_BREAK, "<br>")
    for pair, tag in (RAISED, "sup"), (LOWERED, "sub"):
        if pair[0] in text or pair[1] in text:
            # A tag alone on its line would begin a block of HTML, in which no text is escaped.
            text = re.sub(rf"(?m)^([ >*+\d.)-]*)[{pair}] *$", r"\1", text)
            text = text.replace(pair[0], f"<{tag}>").replace(pair[1], f"</{tag}>")
    return text.replace(_UNDERSCORE, "_")


def as_plain(text: str) -> str:
    text = re.sub(f"[{BOLD}{ITALIC}{STRUCK}]", "", text.replace(_DOLLAR, "$").replace(_UNDERSCORE, "_"))
    text = scripts_as_text(text)
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(line.rstrip() for line in _ANY.sub("", text).split("\n"))).strip("\n")


def scripts_as_text(text: str) -> str:
    """Writes superscripts and subscripts where there is no markup: 2^64, e^(x+1), H₂O, x_i."""
    for _level in range(3):
        text = _SCRIPT.sub(_script_as_text, text)
    return text


def _script_as_text(match: re.Match[str]) -> str:
    raised, text, following = match[1] == RAISED[0], match[2].strip(), match[3]
    if raised and _READS_ON_THE_LINE.fullmatch(text):
        return match[2]
    if not raised and text.isascii() and text.isdigit():
        return text.translate(_LOW_DIGITS)
    if following or not re.fullmatch(r"[-\u2212]?\w+", text):
        text = f"({text})"
    return ("^" if raised else "_") + text
