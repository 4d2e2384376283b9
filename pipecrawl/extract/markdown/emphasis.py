"""Bold, italic and struck text.

turbohtml writes all the emphasis of a page as HTML as soon as some of it is not ASCII, so it is written here.
"""

import re
import unicodedata
from collections.abc import Iterator

from turbohtml import Document, Element, Node, Text

from pipecrawl.extract.markdown import marks, tree

_ELEMENTS = {marks.STRUCK: "s, del, strike", marks.ITALIC: "i, em", marks.BOLD: "b, strong"}
_SIGNS = {marks.STRUCK[0]: ("~~", "s"), marks.ITALIC[0]: ("*", "i"), marks.BOLD[0]: ("**", "b")}
_OPENER_OF = {pair[1]: pair[0] for pair in _ELEMENTS}
_BREAKS = f"br, td, th, {tree.BLOCKS}"
_BOUNDARY = re.compile("([{0}][{0} ]*)".format("".join(_ELEMENTS)))


def mark(document: Document) -> None:
    """Puts stand-ins around each piece of emphasis."""
    for pair, tags in _ELEMENTS.items():
        unmarked = tree.CODE + (f", {tree.HEADINGS}" if pair == marks.BOLD else "")
        for element in document.select(f":is({tags}):not(:is({tags}, {unmarked}) *)"):
            if len(element) == 1 and isinstance(only := element[0], Text):
                if only.data.strip():
                    only.data = pair[0] + only.data + pair[1]
                continue
            for line in _lines(element, unmarked):
                if any(node.text.strip() for node in line):
                    line[0].insert_before(Text(pair[0]))
                    line[-1].insert_after(Text(pair[1]))


def _lines(element: Element, unmarked: str) -> Iterator[list[Node]]:
    """The runs of nodes between line breaks, since emphasis cannot reach from one block into the next."""
    waiting = [element]
    while waiting:
        runs: list[list[Node]] = [[]]
        for child in waiting.pop().children:
            if isinstance(child, Element) and (child.matches(_BREAKS) or child.select_one(_BREAKS) is not None):
                runs.append([])
                if not child.matches(unmarked):
                    waiting.append(child)
            elif isinstance(child, Element | Text):
                runs[-1].append(child)
        yield from runs


def write(text: str) -> str:
    """Replaces the stand-ins with Markdown's signs, or with tags in the few places where those would not be read."""
    pieces = _BOUNDARY.split(text)
    written = pieces[:1]
    # For each kind that is open: where its sign stands in `written`, and whether it would be read there.
    opened: dict[str, tuple[int, bool]] = {}
    for boundary, right in zip(pieces[1::2], pieces[2::2], strict=True):
        closing = [_OPENER_OF[mark] for mark in boundary if mark in _OPENER_OF]
        opening = [mark for mark in boundary if mark in _SIGNS]
        # Spaces belong outside the signs.
        if closing and written[-1].endswith(" "):
            written[-1], boundary = written[-1][:-1], f" {boundary}"
        left = written[-1][-1:]
        gap = " " if " " in boundary and left.strip() else ""
        if right.startswith("\n"):
            gap = "  " if boundary.endswith("  ") else ""
        # Pieces that touch are joined, unless their ends would then form other markup.
        while closing and opening and closing[-1] == opening[0] and (gap or left not in "`<&!]"):
            del closing[-1], opening[0]
        for kind in closing:
            if kind not in opened:
                written.append("\ufffd")
                continue
            place, readable = opened.pop(kind)
            sign, tag = _SIGNS[kind]
            readable = readable and _is_read(left, gap or right[:1], closing)
            written[place] = sign if readable else f"<{tag}>"
            written.append(sign if readable else f"</{tag}>")
        written.append(gap)
        for kind in opening:
            opened[kind] = len(written), _is_read(right[:1], gap or left, opening) and bool(gap or not closing)
            written.append("\ufffd")
        written.append(right)
    return "".join(written)


def _is_read(inside: str, outside: str, kinds: list[str]) -> bool:
    """CommonMark does not read a sign that has a letter outside it and punctuation, such as "~~", inside it."""
    return not _is_letter(outside) or (_is_letter(inside) and (len(kinds) == 1 or marks.STRUCK[0] not in kinds))


def _is_letter(character: str) -> bool:
    return len(character) == 1 and unicodedata.category(character).startswith(("L", "M", "N", "Cf", "Co"))
