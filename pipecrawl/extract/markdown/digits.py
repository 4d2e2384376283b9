"""Keeps the digits of neighbouring elements from fusing into a number that the page does not show."""

import re

from turbohtml import Document, Element, Node, Text

from pipecrawl.extract.markdown import tree

_ENDS_A_LINE = frozenset(re.findall(r"\w+", f"{tree.BLOCKS}, br, img, td, th, body"))
_FORMATTING = ("b", "strong", "i", "em", "u", "mark", "font", "wbr")
# Word processors and search highlighting cut a text anywhere, and counters give each digit an element.
_PIECE_CLASS = re.compile(r"^(?:[cs]\d+ ?)+$|TextRun|highlight|digit|(?<![a-z])(?:char|letter)(?![a-z])")
_SET_APART = re.compile(r"display|float|position|line-through")
# Where the width of the screen decides, a wide one is assumed.
_HIDDEN_WHEN_WIDE = re.compile(r"\b(?:(?:sm|md|lg|xl):hidden|d-(?:sm|md|lg|xl)-none)\b")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:(?:sm|md|lg|xl):|d-(?:sm|md|lg|xl)-)(?:inline|block|flex)")
_HIDDEN = '[hidden], [style*="display:none"], [style*="display: none"], .hidden, .d-none'
_LONGEST_KEY = 40


def separate(document: Document) -> None:
    """Drops a hidden number that touches a visible one, such as a sort key, and puts a space between two numbers."""
    before = ""
    for node in tree.texts(document):
        if data := node.data:
            if data[0].isdecimal() and before[-1:].strip() and (hidden := _mend(node)) is not None:
                hidden.extract()
                _mend(node, may_drop=False)
            before = data


def _mend(node: Text, may_drop: bool = True) -> Element | None:
    """Adds a space before the text if it needs one. The result is a hidden element that must go first."""
    opened: list[Element] = []
    start: Node = node
    while start.previous_sibling is None:
        if not isinstance(parent := start.parent, Element) or parent.tag in _ENDS_A_LINE:
            return None
        opened.append(start := parent)
    last, closed = _before(start)
    if not last.strip() or not (opened or closed) or start.parent is None or start.parent.closest(tree.CODE):
        return None
    left, right = (next(filter(_is_hidden, side), None) if may_drop else None for side in (closed, opened))
    if left is not None and right is None:
        return left
    if not last.isdecimal():
        return None
    if right is not None and left is None:
        return right
    # Outside a paragraph, two spans side by side are the fields of a card or a row.
    fields = opened and closed and opened[-1].tag == closed[0].tag == "span" and start.closest("p") is None
    if not all(_only_styles(element, bool(fields)) for element in closed + opened):
        start.insert_before(Text(" "))
    return None


def _before(start: Node) -> tuple[str, list[Element]]:
    """The character before a node on its line, and the elements that end between the two."""
    closed: list[Element] = []
    node = start.previous_sibling
    while node is not None:
        if isinstance(node, Text) and node.data:
            return node.data[-1], closed
        if isinstance(node, Element):
            if node.tag in _ENDS_A_LINE:
                break
            closed.append(node)
            if node.text:
                node = node[len(node) - 1]
                continue
        node = node.previous_sibling
    return "", closed


def _is_hidden(element: Element) -> bool:
    classes = tree.class_of(element)
    hidden = _HIDDEN_WHEN_WIDE.search(classes) or (element.matches(_HIDDEN) and not _SHOWN_WHEN_WIDE.search(classes))
    return bool(hidden) and len(text := element.text) <= _LONGEST_KEY and any(map(str.isdecimal, text))


def _only_styles(element: Element, among_fields: bool) -> bool:
    if classes := tree.class_of(element):
        return _PIECE_CLASS.search(classes) is not None
    if element.tag == "a":  # Authors let a link end anywhere in a sentence.
        return element.closest("p") is not None
    style = element.attr("style") or ""
    is_text = element.tag in _FORMATTING or (element.tag == "span" and (bool(style) or not among_fields))
    return is_text and not _SET_APART.search(style)
