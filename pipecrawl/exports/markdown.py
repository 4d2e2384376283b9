"""The Markdown export: a folder with a file for each page, which later exports keep in step.

A file is ours if it stands at one of a URL's paths and its front matter names that URL. So the folder needs no list of
its files, which a kill could leave out of date.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pipecrawl.analysis.page import Page, document_of
from pipecrawl.exports import names
from pipecrawl.exports.files import NoPlaceError, is_draft, is_inside, make_room, remove, replacing
from pipecrawl.exports.formats import to_json
from pipecrawl.exports.parts import Part
from pipecrawl.extract import text
from pipecrawl.extract.text import Selection

_SUFFIX = ".md"
_FRONT_MATTER = re.compile(rb'---\r?\nurl: (".*")\r?\ntitle: ')
_LONGEST_FRONT_MATTER = 2**16
# Control characters could drive a terminal, and YAML forbids U+FFFE and U+FFFF.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff]")


def part(page: Page, selection: Selection) -> Part:
    found = text.read(*document_of(page), page.url, selection)
    if found is None:
        return Part(page.url, b"")
    # A JSON string is a YAML string too, whatever it holds.
    content = f"---\nurl: {to_json(page.url)}\ntitle: {to_json(page.title or '')}\n---\n\n{found.markdown.rstrip()}\n"
    return Part(page.url, _CONTROLS.sub("\ufffd", content).encode(), found.matched)


class MarkdownFolder:
    def __init__(self, root: Path, gone: Collection[str], cache: Path) -> None:
        """`gone` holds the URLs that are no longer pages. Nothing is written inside `cache`."""
        self._root, self._gone, self._cache = root, gone, cache
        self._listings: dict[str, dict[str, Path]] = {}
        """By host, its files by their folded paths."""
        self.files: Counter[str] = Counter()
        """How many were written, unchanged and removed."""
        self.warnings: list[str] = []

    def put(self, url: str, content: bytes, replaces: bool) -> None:
        """Empty content removes the page's file. Without `replaces`, a file that the page has stays as it is."""
        paths = names.candidates(url, _SUFFIX)
        path = self._own_file(url, paths)
        if path and (not replaces or _without_cr(path.read_bytes()) == _without_cr(content)):
            self.files["unchanged"] += 1
        elif not content:
            self._remove(url)
        else:
            with replacing(path or self._new_file(url, paths), sync=False) as out:
                out.write(content)
            self.files["written"] += 1

    def remove_gone(self) -> None:
        for url in self._gone:
            self._remove(url)

    def _own_file(self, url: str, paths: list[str]) -> Path | None:
        found = (self._listing(path).get(names.folded(path)) for path in paths)
        return next((file for file in found if file and _owner(file) == url), None)

    def _new_file(self, url: str, paths: list[str]) -> Path:
        for path in paths:
            listing, key, file = self._listing(path), names.folded(path), self._root / path
            owner = _owner(listing[key]) if key in listing else None
            if owner and owner in self._gone:
                self._remove(owner)  # A page that has moved, as from http to https, hands over its name.
            if key not in listing and not os.path.lexists(file) and make_room(file, self._cache):
                listing[key] = file
                return file
            if key in listing and not owner:
                self.warnings.append(f"{path} is not a file of an export, so it stays, and {url} needs another name.")
        raise NoPlaceError(url, paths[0])

    def _remove(self, url: str) -> None:
        paths = names.candidates(url, _SUFFIX)
        if file := self._own_file(url, paths):
            remove(file, self._root)
            del self._listing(paths[0])[names.folded(file.relative_to(self._root).as_posix())]
            self.files["removed"] += 1

    def _listing(self, path: str) -> dict[str, Path]:
        host = path.partition("/")[0]
        if host not in self._listings:
            walked = os.walk(self._root / host) if is_inside(self._root / host, self._cache) else ()
            files = [Path(folder, name) for folder, _, found in walked for name in found]
            for draft in filter(is_draft, files):  # An export that was killed has left it.
                draft.unlink(missing_ok=True)
            self._listings[host] = {names.folded(file.relative_to(self._root).as_posix()): file for file in files}
        return self._listings[host]


def _without_cr(content: bytes) -> bytes:
    """Git may change a file's line endings."""
    return content.replace(b"\r\n", b"\n")


def _owner(file: Path) -> str | None:
    """The URL in the front matter of a file that an export wrote."""
    with suppress(OSError, ValueError):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as opened:
                if found := _FRONT_MATTER.match(opened.read(_LONGEST_FRONT_MATTER)):
                    return str(json.loads(found[1]))
    return None
