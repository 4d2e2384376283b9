"""Keeps the numbers, letters and ticks of list items."""

import re
from itertools import pairwise

from turbohtml import Document, Element, Text

from pipecrawl.extract.markdown import marks, tree

_STYLES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_TASKS = "li:is([aria-checked], [data-checked], ul[data-checked] > *):is(:not([role]), [role=checkbox])"
_DONE = "[aria-checked=true], [data-checked=true], [data-checked=''], ul[data-checked=true] > *"
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))


def convert(document: Document) -> None:
    for item in document.select(_TASKS):
        if not tree.is_blank(item) and item.select_one(":scope > input, :scope > :not(ul, ol) input") is None:
            done = item.matches(_DONE)
            tree.prefix(item, Element("input", {"type": "checkbox"} | ({"checked": ""} if done else {})))
    for box in document.select("li input[type=checkbox]"):
        markdown, plain = ("[x]", "☑") if box.checked else ("[ ]", "☐")
        box.replace_with(marks.verbatim(markdown, plain) if _opens_item(box) else Text(plain), Text(" "))
    for item in document.select("ul > li"):
        if tree.is_blank(item):
            item.extract()
    for items in document.select("ol:is([type], [start], [reversed], [class*=alpha], [class*=roman], :has(> [value]))"):
        _renumber(items)
    for item in document.select("li[value]"):
        del item.attrs["value"]


def _opens_item(box: Element) -> bool:
    for node in [box, *box.ancestors]:
        if isinstance(node, Element) and node.tag == "li":
            break
        if any(before.text.strip() for before in node.previous_siblings):
            return False
    return True


def pin_numbers(items: Element) -> list[tuple[Element, int]]:
    """Gives each item of an ordered list the number that a browser shows, so that it keeps it if others go."""
    members = items.select(":scope > li")
    step = -1 if "reversed" in items.attrs else 1
    number = _integer(items, "start", len(members) if step < 0 else 1) - step
    numbered = []
    for item in members:
        number = _integer(item, "value", number + step)
        item.attrs["value"] = str(number)
        numbered.append((item, number))
    return numbered


def _integer(element: Element, attribute: str, default: int) -> int:
    value = (element.attr(attribute) or "").strip()
    return int(value) if re.fullmatch(r"-?\d{1,8}", value) else default


def _renumber(items: Element) -> None:
    numbered = pin_numbers(items)
    style = items.attr("type") or next((_STYLES[name] for name in _STYLES if items.has_class(name)), "1")
    items.attrs.clear()
    if style in _STYLES.values() or any(number < 0 for _, number in numbered):
        # Markdown counts only in digits, and the text may well refer to "(c)".
        items.tag = "ul"
        for item, number in numbered:
            tree.prefix(item, Text(f"({_label(number, style)}) "))
    elif numbered:
        items.attrs["start"] = str(numbered[0][1])
        # A Markdown list counts up by one, so a jump begins a new list.
        for (_, before), (item, number) in reversed(list(pairwise(numbered))):
            if number != before + 1:
                items.insert_after(rest := Element("ol", {"start": str(number)}))
                rest.extend([item, *item.next_siblings])


def _label(number: int, style: str) -> str:
    label = ""
    if style in ("a", "A") and 1 <= number <= 26:
        label = chr(ord("a") + number - 1)
    elif style in ("i", "I") and 1 <= number < 400:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            label += letters * count
    return (label.upper() if style.isupper() else label) or str(number)
