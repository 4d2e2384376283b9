"""Guesses from a page as it was sent whether its scripts will add to it."""

import re
import zlib
from collections.abc import Iterator
from itertools import islice

from turbohtml import Element

from pipecrawl.extract.shells import MOUNT_POINTS, is_loading
from pipecrawl.extract.visible import Visible
from pipecrawl.model.parsed import Need

_PLACES = ("div", "main", "article", "section", "ul", "ol", "table", "tbody", "p")
_MOST_PLACES = 2000
_MAIN_PLACES = f"{MOUNT_POINTS}, main, article, tbody, [role=main], [aria-busy=true]"
_LITTLE_TEXT = 200
_WRITES = re.compile(
    r"(?:inner|outer|Adjacent)HTML|textContent|innerText|document\.write|\.append|\.(?:html|load|text)\(|replaceChild"
    r"|fetch\(|XMLHttpRequest|ajax|getJSON|\bimport\b|attachShadow|location(?:\.href)? *=|location\.(?:replace|assign)"
)
_DATA = re.compile(r"""\d+|"[^"]*+"|'[^']*+'|`[^`]*+`""")
_CODE_READ = 20_000


def guess(page: Visible, is_shell: bool, wait_for: str | None) -> tuple[Need, int]:
    """The page's `need` and `template`, as in `PageFacts`."""
    if not page.scripts:
        return Need.NONE, 0
    if is_shell or (wait_for and page.document.select_one(wait_for) is None):
        return Need.CERTAIN, 0
    empty = list(_empty_places(page.body))
    has_gap = page.size < _LITTLE_TEXT or any(place.text.strip() or place.matches(_MAIN_PLACES) for place in empty)
    parts = {f"{place.tag}#{_DATA.sub('', place.attr('id') or '')}" for place in empty}
    for source, nodes in page.scripts:
        # Pages in other folders reach one script by other paths, and put their own data into the same inline code.
        code = "".join(node.text for node in nodes)[:_CODE_READ]
        parts.add(source.partition("?")[0].lstrip("./") or (_DATA.sub("", code) if _WRITES.search(code) else ""))
    return Need.LIKELY if has_gap else Need.UNLIKELY, zlib.crc32(ascii(sorted(parts)).encode())


def _empty_places(body: Element) -> Iterator[Element]:
    """The elements that a script could find and fill, and those that only say that they are loading."""
    for place in islice(body.iter_elements(_PLACES), _MOST_PLACES):
        texts = list(islice(place.stripped_strings, 2))
        is_blank = not texts and (place.attr("id") or place.matches(_MAIN_PLACES))
        if is_blank or (len(texts) == 1 and is_loading(texts[0])):
            yield place
