"""Keeps apart what a browser shows apart within a line: scripts, fractions, ruby and neighbouring boxes."""

import re

from turbohtml import Document, Element, Node, Text

from pipecrawl.extract.markdown import marks, tree

_FRACTION_CLASS = re.compile(r"(?<![a-z])s?frac(?:tion)?(?![a-z])")
_SLASHES = ("/", "\u2044", "\u2215")
_ALIGNED = re.compile(r"vertical-align: ?(su)(per|b)")
_TAG_OF_CLASS = {
    **dict.fromkeys(("superscript", "sup", "align-super"), "sup"),
    **dict.fromkeys(("subscript", "sub", "align-sub"), "sub"),
    "line-through": "s",
}
_BOXES = "a, button, label, time, output, cite, small, del, s, strike, ins"
_BOX_STYLE = re.compile(r"display: ?(?:inline-)?(?:block|flex|grid|table)")
_BOX_CLASSES = ("block", "inline-block", "d-block", "d-inline-block", "badge", "sd-badge", "classifier")
_ENDS_A_WORD = re.compile(r"[\w.,:;!?)%]")
_BEGINS_A_WORD = re.compile(r"[\w$€£¥(]")


def divide_fractions(document: Document) -> None:
    """Puts a slash into a fraction whose bar is drawn by a style sheet."""
    for fraction in document.select("span[class*=frac]"):
        if not _FRACTION_CLASS.search(tree.class_of(fraction)) or fraction.parent is None:
            continue
        parts = fraction.select(":is(.num, .den, .numerator, .denominator)") or tree.child_elements(fraction)
        parts = [part for part in parts if part.text.strip() not in ("", *_SLASHES)]
        if len(parts) == 3 and all(part.text.strip().isdecimal() for part in parts):
            del parts[0]  # It is the whole number.
        if len(parts) == 2 and parts[0] not in parts[1].ancestors:
            # A spoken "+" would hide that a whole number comes before.
            for spoken in fraction.select(".sr-only"):
                if spoken not in parts:
                    spoken.extract()
            _write_fraction(*parts)
            fraction.attrs.clear()


def _write_fraction(above: Element, below: Element) -> None:
    while (bar := above.next_sibling) is not None and bar != below and bar.text.strip() in ("", *_SLASHES):
        bar.extract()
    top, bottom = (
        text if re.fullmatch(r"[\w.]+", text := tree.one_line(part.text)) else f"({text})" for part in (above, below)
    )
    # The space keeps the whole number of "1 3/4" apart.
    whole = _text_before(above)[-1:].isdigit()
    above.replace_with(Text(f"{' ' if whole else ''}{top}/{bottom}"))
    below.extract()


def convert_classes(classes: tree.Classes) -> None:
    """Gives a span the tag that its class stands for."""
    for span in classes.select(_TAG_OF_CLASS):
        name = next(filter(span.has_class, _TAG_OF_CLASS), None)
        # "sub" also names a subtitle, which is longer than an index.
        if name is None or (name == "sub" and not re.fullmatch(r"[\w+\u2212-]{1,3}", span.text)):
            continue
        if span.matches("span:not(sup *, sub *, :has(sup, sub))"):
            span.tag = _TAG_OF_CLASS[name]


def convert_scripts(document: Document) -> None:
    """Marks superscripts and subscripts."""
    for span in document.select("span[style*=vertical-align]"):
        if aligned := _ALIGNED.search(span.attr("style") or ""):
            span.tag = "sup" if aligned[2] == "per" else "sub"
    for below in document.select("sup + sub"):
        slash = below.previous_sibling
        if isinstance(slash, Text) and slash.data.strip() in _SLASHES and isinstance(slash.previous_sibling, Element):
            _write_fraction(slash.previous_sibling, below)
    for script in tree.each(document, "sup", "sub"):
        # A trade mark sign, an asterisk and the end of "2nd" say the same on the line.
        text = script.text
        ordinal = text in ("st", "nd", "rd", "th") and _text_before(script)[-1:].isdigit()
        if re.search(r"[\w+\u2212-]", text) and not ordinal and script.select_one(tree.BLOCKS) is None:
            tree.surround(script, *(marks.RAISED if script.tag == "sup" else marks.LOWERED))


def convert_ruby(document: Document) -> None:
    """Puts each reading in parentheses after the text that it belongs to."""
    for ruby in document.select("ruby:not(ruby *)"):
        for reading in ruby.remove("rp").select("rt"):
            if reading.text.strip():
                tree.surround(reading, "(", ")")
        tree.rename(ruby, "rt, rtc", "bdi")


def separate_words(document: Document, classes: tree.Classes) -> None:
    """Adds a space between inline elements that a style sheet most likely sets apart."""
    for box in [*classes.select(_BOX_CLASSES), *document.select("span[style*=display]")]:
        styled = not box.attr("style") or box.has_class("badge") or _BOX_STYLE.search(box.attr("style") or "")
        # Animated headlines put each letter in a box of its own.
        if box.tag == "span" and styled and len(box.text) > 1 and box.closest(tree.CODE) is None:
            if box.has_class("classifier"):
                box.insert_before(Text(": "))
            if _ENDS_A_WORD.match(_text_before(box)[-1:]) and _BEGINS_A_WORD.match(box.text):
                box.insert_before(Text(" "))
            if box.next_sibling is not None and box.next_sibling.text[:1].isalnum():
                box.insert_after(Text(" "))
    for right in document.select(f"* + :is(span, b, strong, i, em, {marks.VERBATIM}, {_BOXES})"):
        left = right.previous_sibling
        if isinstance(left, Text) and left.data:
            continue
        if not _BEGINS_A_WORD.match(text := right.text):
            continue
        while left is not None and not (isinstance(left, Element | Text) and left.text):
            left = left.previous_sibling
        if isinstance(left, Element) and _are_apart(left, right, text) and right.closest(tree.CODE) is None:
            right.insert_before(Text(" "))


def _are_apart(left: Element, right: Element, second: str) -> bool:
    """Editors also cut single words into several elements, so this asks for a sign that a new word begins."""
    first = left.text
    if left.tag == right.tag == marks.VERBATIM:
        return True
    if not _ENDS_A_WORD.match(first[-1]) or left.tag in ("sup", "sub") or marks.VERBATIM in (left.tag, right.tag):
        return False
    if left.matches(_BOXES) and right.matches(_BOXES):
        return left.tag != "a" or left.attr("href") != right.attr("href")
    end, start = first[-1], second[0]
    if end in ".,:" and start.isdigit():
        return not first[-2:-1].isdigit()
    if not (end.isalnum() and start.isalnum()) or (end.islower() and start.isupper() and len(first) > 1):
        return True
    # In a paragraph, differently styled pieces are text. Elsewhere they are the fields of a card or a row.
    fields = tree.class_of(left) != tree.class_of(right) or left.matches(_BOXES) or right.matches(_BOXES)
    if right.closest("p") is not None or not (fields or min(len(first), len(second)) > 2):
        return False
    return (end.isdigit() or len(first) > 1) and (start.isdigit() or len(second) > 1)


def _text_before(node: Node) -> str:
    """The text of the nearest earlier node on the same line."""
    while node.previous_sibling is None and isinstance(node.parent, Element) and not node.parent.matches(tree.BLOCKS):
        node = node.parent
    return "" if node.previous_sibling is None else node.previous_sibling.text
