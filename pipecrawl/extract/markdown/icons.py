"""Gives the icons in a table a text, since a tick or a cross is often all that a cell says."""

import re
import zlib

from turbohtml import Document, Element, Text

from pipecrawl.extract.markdown import tree

_ICONS = "svg:not(svg *), :is(i, span)[class]:empty, img:not([alt]), img[alt=''], input[type=checkbox], [role=img]"
_NOT_ICONS = f":is(button, a[href], {tree.CODE}) *"
_READ_ALOUD = ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
_LIGATURES = "[class*=material-icons], [class*=material-symbols]"
_YES = re.compile(r"(?<![a-z])(?:check|checkmark|tick|done|yes|ok)(?![a-z])")
_NO = re.compile(
    r"(?<![a-z])(?:xmark|times|cross|close|cancel|clear|no|ban|(?<=[a-z]-)x(?![-]\d)"
    r"|(?:not|remove)[-_](?:ok|check|done)|(?:fa|glyphicon|icon)-remove)(?![a-z])"
)
_EMPTY_BOX = re.compile(r"check[-_]?(?:box[-_])?(?:outline[-_]blank|blank|empty)")
_DASH = re.compile(r"(?<![a-z])(?:minus|dash)(?![a-z])")
# MkDocs Material inlines its icons without their names. These are checksums of the outlines of its ticks and crosses.
_TICKS = "9098a39e b8a3b488 76928dfa 548146f5 b1d9e259 304a74f1 e606d38b 2a5596f1 75643cee cadf6a4 9a484610"
_CROSSES = "c01a0e24 4305cbe2 9edbf1e7 48ce4bef a57a82ef 9bcfe4e2 d9709a6f 72fe4504 50127a78 8605d6fd 56e00cf2"
_LONGEST_LABEL = 60
_MOST_IN_A_CELL = 20


def spell_out(document: Document) -> None:
    for table in document.select("table:not(table *)"):
        for cell, labels in _by_cell(table, _READ_ALOUD).items():
            if cell.text.strip() == labels[0].text.strip():
                cell.text = labels[0].text
        for cell, icons in _by_cell(table, f":is({_ICONS}, {_LIGATURES}):not({_NOT_ICONS})").items():
            for icon, text in [(icon, _meaning(icon, cell)) for icon in icons[:_MOST_IN_A_CELL]]:
                if text:
                    _replace(icon, text)


def _by_cell(table: Element, selector: str) -> dict[Element, list[Element]]:
    found: dict[Element, list[Element]] = {}
    for element in table.select(selector):
        if element.parent is not None and (cell := element.parent.closest("td, th")) is not None:
            found.setdefault(cell, []).append(element)
    return found


def _replace(icon: Element, text: str) -> None:
    # A wrapper that holds nothing else may be hidden from screen readers.
    while isinstance(icon.parent, Element) and icon.parent.tag in ("span", "i") and len(icon.parent) == 1:
        icon = icon.parent
    if icon.parent is not None:
        icon.replace_with(Text(f" {text} "))


def _meaning(icon: Element, cell: Element) -> str:
    if icon.tag == "input":
        return "☑" if icon.checked else "☐"
    holder = icon.parent if isinstance(icon.parent, Element) and len(icon.parent) == 1 else icon
    alone = all(text in icon.text for text in cell.stripped_strings)
    if icon.tag == "span" and icon.text.strip() and not icon.matches(_LIGATURES):
        return ""
    labels = [part.attr(name) for part in (icon, holder) for name in ("aria-label", "title")]
    label = next(filter(None, labels + [title.text for title in icon.select("title")]), "")
    if alone and 0 < len(label.strip()) <= _LONGEST_LABEL:
        return tree.one_line(label)
    names = [tree.class_of(icon), tree.class_of(holder), icon.attr("data-icon"), icon.attr("data-testid"), icon.text]
    names += [part.attr("href") or part.attr("xlink:href") for part in icon.select("use")]
    names.append((icon.attr("src") or "")[-60:].rpartition("/")[2])
    name = re.sub("(?<=[a-z])(?=[A-Z])", "-", " ".join(filter(None, names))).lower()
    name = re.sub(r"(?<![a-z])(?:no|clear)-(?!icon)\S+|\S*(?:space|gap|translate|overflow|scale)-x\S*", "", name)
    for pattern, sign in (_EMPTY_BOX, "☐"), (_NO, "✗"), (_YES, "✓"), (_DASH, "-"):
        if pattern.search(name) and (alone or sign != "-"):
            return sign
    if icon.tag != "svg":
        return ""
    outline = "".join(path.attr("d") or "" for path in icon.select("path"))
    unknown = "(icon)" if alone and cell.select_one("img") is None and not icon.text.strip() else ""
    checksum = f"{zlib.crc32(outline.encode(errors='replace')):x}"
    return "✓" if checksum in _TICKS.split() else "✗" if checksum in _CROSSES.split() else unknown
