"""Shows every panel of a set of tabs, each after its own label."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document, Element, Node

from pipecrawl.extract.markdown import tree

_TOGGLES = ":is([data-toggle=tab], [data-bs-toggle=tab], [data-bs-toggle=pill], .tablinks):not([role=tab])"
_PANELS = "[role=tabpanel], .tab-pane, .tabcontent:not(:has([role=tabpanel], .tab-pane))"
# Bootstrap's examples name the panels after the bar of tabs, so they would be taken for navigation.
_LIKE_NAVIGATION = re.compile(r"nav-.*|menu\d+")
_RADIO_LABELS = "label[for]:is([type=radio] + *, [type=radio] + * > *):is([class*=tab]:not([class*=table]) > *)"
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")
_HIDING_CLASSES = ("hidden", "hide", "is-hidden", "d-none", "invisible")
_LONGEST_LABEL = 100


def unfold(document: Document) -> None:
    labels: dict[Element, str] = {}
    for tab, panel in [*_declared_tabs(document), *_radio_tabs(document)]:
        label = tree.one_line(" ".join(tab.remove("svg, style, script").strings))
        # An accordion's label is a heading that already stands before its panel.
        if len(label) > _LONGEST_LABEL or tab.matches(f":is({tree.HEADINGS}) *, :has({tree.HEADINGS})"):
            label = ""
        else:
            tab.extract()
        labels[panel] = labels.get(panel) or label
    for panel, label in labels.items():
        for attribute in ("hidden", "aria-hidden", "inert", "style"):
            panel.attrs.pop(attribute, None)
        for box in (panel, panel.parent):
            if isinstance(box, Element) and _LIKE_NAVIGATION.fullmatch(box.attr("id") or ""):
                del box.attrs["id"]
        for name in _HIDING_CLASSES:
            panel.remove_class(name)
        if label and not tree.is_blank(panel) and not _opens_with(panel, label):
            panel.insert(0, tree.title(label))


def _opens_with(panel: Element, label: str) -> bool:
    heading = panel.select_one(tree.HEADINGS)
    return heading is not None and heading.text.strip() == label == next(panel.stripped_strings, "")


def _declared_tabs(document: Document) -> Iterator[tuple[Element, Element]]:
    """Tabs that name their panels, or are named by them, or stand in a list as long as the list of panels."""
    tabs = [*tree.each(document, "[role=tab]", f"a{_TOGGLES}", f"button{_TOGGLES}")]
    if not tabs:
        return
    ids = tree.by_id(document)
    labelled = {panel.attr("aria-labelledby"): panel for panel in document.select("[role=tabpanel][aria-labelledby]")}
    lists: dict[Node | None, list[Element]] = {}
    for tab in tabs:
        named = (ids.get(pointer.removeprefix("#")) for pointer in map(tab.attr, _POINTERS) if pointer)
        panel = next(filter(None, named), labelled.get(tab.attr("id")))
        if panel is None:
            lists.setdefault(tab.closest("[role=tablist]") or tab.parent, []).append(tab)
        elif panel.matches("div, section, article, li, [role=tabpanel]") and panel not in tab.ancestors:
            yield tab, panel
    for holder, members in lists.items():
        panels = _panels_after(holder) if holder is not None else []
        if len(panels) == 1:
            # The script would fetch the other panels.
            members = [tab for tab in members if tab.attr("aria-selected") == "true"] or members
        if len(panels) == len(members):
            yield from zip(members, panels, strict=True)


def _panels_after(tablist: Node) -> list[Element]:
    for level in [tablist, *islice(tablist.ancestors, 2)]:
        following = tree.first_element(level.next_siblings)
        first = following and (following if following.matches(_PANELS) else following.select_one(_PANELS))
        if first is not None:
            panels = [first]
            while (panel := tree.first_element(panels[-1].next_siblings)) is not None and panel.matches(_PANELS):
                panels.append(panel)
            return panels
    return []


def _radio_tabs(document: Document) -> Iterator[tuple[Element, Element]]:
    """Tabs made of radio buttons. Either each label has its panel next to it, or a row of labels has a row of them."""
    rows: dict[Node | None, list[Element]] = {}
    for label in document.select(_RADIO_LABELS):
        rows.setdefault(label.parent, []).append(label)
    for row, labels in rows.items():
        panels = [
            panel for label in labels if (panel := tree.first_element(label.next_siblings)) and panel.tag == "div"
        ]
        if not panels and row is not None and (following := tree.first_element(row.next_siblings)) is not None:
            panels = tree.child_elements(following)
        if len(panels) == len(labels):
            yield from zip(labels, panels, strict=True)
