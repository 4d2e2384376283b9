"""Writes a footnote's call as [^1], and the note after "[^1]:"."""

import re
from urllib.parse import unquote

from turbohtml import Document, Element, Text

from pipecrawl.extract.markdown import lists, marks, tree

NOTE = "_note"
_CALLS = 'a[href^="#"]:is(sup *, :has(> sup), [role=doc-noteref], .footnote-reference, .footnote-ref):not(pre *)'
_LABEL = re.compile(r"[\[(]?((?:[a-z]+ )?[^\W_]{1,4}|[†‡])[\])]?")
_NAMED_NOTE = ":is(p, div, aside):is([class*=note], [role*=note], [id*=note], [id^=fn], [id^=ftn])"
_BACKLINKS = ".mw-cite-backlink, [role=doc-backlink], [data-footnote-backref], .footnote-backref, .backrefs"


def convert(document: Document) -> None:
    calls = document.select(_CALLS)
    if not calls:
        return
    ids = tree.by_id(document)
    shared = set(document.select("sup:has(a ~ a)"))
    labels: dict[Element, str] = {}
    taken: set[str] = set()
    call_ids = set()
    for call in calls:
        written = _LABEL.fullmatch(call.text.strip())
        note = ids.get(unquote((call.attr("href") or "")[1:]))
        if written is None or note is None or not (note in labels or _can_be_note(note, call)):
            continue
        if note not in labels:
            label = written[1].replace(" ", "-")
            labels[note] = label if label not in taken else f"{label}-{len(labels) + 1}"
            taken.add(labels[note])
        raised = call.closest("sup")
        whole = (
            raised
            if raised is not None and raised not in shared and raised.text.strip(" \n[]()") == written[1]
            else call
        )
        call_ids |= {f"#{part.attr('id')}" for part in [whole, *whole.select("[id]")]}
        if isinstance(after := whole.next_sibling, Text) and after.data.startswith("("):
            # A parenthesis straight after the call would make it a link.
            after.data = f" {after.data}"
        if whole.parent is not None:
            whole.replace_with(marks.verbatim(f"[^{labels[note]}]", f"[{labels[note]}]"))
    for items in {note.parent for note in labels if isinstance(note.parent, Element) and note.parent.tag == "ol"}:
        lists.pin_numbers(items)
    for note, label in labels.items():
        _convert_note(note, label, call_ids)


def _can_be_note(note: Element, call: Element) -> bool:
    fits = note.matches(f":is(li, {_NAMED_NOTE}):not(td *, th *, pre *, :has({tree.HEADINGS}))")
    return fits and note not in call.ancestors


def _convert_note(note: Element, label: str, call_ids: set[str]) -> None:
    note.remove(f":scope > .label, {_BACKLINKS}")
    for link in note.select('a[href^="#"]'):
        if link.attr("href") in call_ids or link.text.strip().startswith("↩"):
            link.extract()
    if note.closest(NOTE) is not None or note.select_one(NOTE) is not None:
        return
    if note.tag == "li" and note.parent is not None and note.parent.parent is not None:
        note.parent.insert_before(note)
    note.tag = "div"
    tree.prefix(note, marks.verbatim("", f"[{label}] "))
    note.wrap_children(Element(NOTE, {"label": label}))


def write(note: Element, content: str) -> str:
    first, *rest = content.strip().split("\n")
    if first.startswith(("```", "|")):
        first, rest = "", [first, *rest]
    return "\n".join([f"[^{note.attr('label')}]: {first}", *(f"    {line}" if line else "" for line in rest)])
