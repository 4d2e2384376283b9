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
_ALL = BOLD + ITALIC + STRUCK + RAISED + LOWERED + CELL_BREAK + _DOLLAR + _UNDERSCORE
_ANY = re.compile(f"[{_ALL}]")

VERBATIM = "_verbatim"
"""No page can hold this element, since the name of a parsed tag begins with a letter."""

_SPACES = "\r\xa0\u202f\u2028\u2029" + "".join(map(chr, range(0x2000, 0x200B)))
_ODD_SPACES = dict.fromkeys(_SPACES, " ") | dict.fromkeys("\xad\u200b\ufeff", "")
_INNER_UNDERSCORE = re.compile(r"_(?<=[^\W_]_)(?=[^\W_])")
_LIKE_FORMULA = re.compile(rf"{_DOLLAR}(?!\s)[^{_DOLLAR}]*(?<!\s){_DOLLAR}(?!\d)")
_BREAKS = re.compile(f"{CELL_BREAK}(?: *{CELL_BREAK})* ?")
_SCRIPT = re.compile(f"([{RAISED[0]}{LOWERED[0]}])([^{RAISED}{LOWERED}]*)[{RAISED[1]}{LOWERED[1]}](?=(\\w?))")
_LOW_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_READS_ON_THE_LINE = re.compile(r"\[.*\]|\W*")


def without_stand_ins(text: str) -> str:
    return text if text.isascii() else _ANY.sub("", text)


def clear(document: Document, text: str) -> None:
    """Removes the stand-ins that the page's `text` holds, which would let it write marks of its own."""
    if any(stand_in in text for stand_in in _ALL):
        for node in tree.texts(document):
            node.data = without_stand_ins(node.data)


def verbatim(markdown: str, plain: str) -> Element:
    """An element that is written as `markdown`, with no escaping."""
    return Element(VERBATIM, {"markdown": without_stand_ins(markdown)}, [Text(plain)])


def write_verbatim(element: Element, _content: str) -> str:
    return element.attr("markdown") or ""


def protect_text(document: Document, text: str) -> None:
    """Keeps odd spaces from coming out as "&#160;" and "max_size" as "max\\_size", and notes the dollar signs."""
    replacements = [(odd, usual) for odd, usual in _ODD_SPACES.items() if odd in text]
    underscores, dollars = "_" in text, "$" in text
    for node in tree.texts(document) if replacements or underscores or dollars else ():
        data = original = node.data
        for odd, usual in replacements:
            if odd in data:
                data = data.replace(odd, usual)
        if underscores and "_" in data:
            data = _INNER_UNDERSCORE.sub(_UNDERSCORE, data)
        if dollars and "$" in data and node.parent is not None and node.parent.closest(tree.CODE) is None:
            data = data.replace("$", _DOLLAR)
        if data is not original:
            node.data = data


def escape_dollars(markdown: str, has_formulas: bool) -> str:
    """Escapes the page's own dollar signs where they could be taken for a formula's. Most prices stay as they are."""
    if has_formulas or _DOLLAR not in markdown or not _LIKE_FORMULA.search(markdown):
        return markdown.replace(_DOLLAR, "\\$" if has_formulas else "$")
    return "\n\n".join(
        paragraph.replace(_DOLLAR, "\\$" if _LIKE_FORMULA.search(paragraph) else "$")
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
