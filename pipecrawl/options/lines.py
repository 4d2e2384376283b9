"""An input file as numbered lines of text, and what has to be said about them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipecrawl.errors import InputError
from pipecrawl.model.text import counted, printable
from pipecrawl.web.charsets import decode, unmarked

MOST_NAMED = 20
QUOTES = "\"'\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb`"
# Left by copying from web pages, by joining files, and by DOS.
INVISIBLE = re.compile("[\x1a\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffd]")
SCHEME = re.compile(r"([a-z][a-z0-9+-]*)://", re.IGNORECASE)
_COMMENT = re.compile(rf"^[\s{QUOTES}]*+#|\s#")
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


class Row(NamedTuple):
    line: int
    """Its number, from 1."""
    text: str


class Lines:
    """`name` is the file's, for messages. Mistakes are gathered, so that one run names them all."""

    def __init__(self, content: bytes, name: str) -> None:
        self._name = name
        self._mistakes, self._warnings = _Remarks(name), _Remarks(name)
        self._guessed = False
        self.all = list(self._decoded(unmarked(content)))
        """Every line as it stands."""

    def rows(self, start: int = 0) -> Iterator[Row]:
        """The lines after line `start` that say something, without their comments."""
        for index in range(start, len(self.all)):
            if says_something(text := without_comment(self.all[index])):
                yield Row(index + 1, text)

    def refuse(self, line: int, cause: object) -> None:
        self._mistakes.add(line, cause)

    def warn(self, line: int, text: str) -> None:
        self._warnings.add(line, text)

    def note_read(self, row: Row) -> None:
        """Warns of the first entry that a wrongly guessed encoding could have changed."""
        if self._guessed and not row.text.isascii():
            self._guessed = False
            self._warnings.named.append(
                f"{self._name} is not all UTF-8, so its encoding was guessed, and line {row.line} was read as "
                f"{shown(row.text)}; if that is wrong, save the file as UTF-8"
            )

    def conclude(self) -> list[str]:
        """Raises InputError if any line was refused. Otherwise it gives the warnings."""
        if mistakes := self._mistakes.listed("more bad line"):
            raise InputError("\n".join(mistakes))
        return self._warnings.listed("more warning")

    def _decoded(self, content: bytes) -> Iterator[str]:
        number = 0
        # Each line is decoded by itself, so that a comment pasted in another encoding spoils no other line.
        for match in _LINE.finditer(content):
            raw = match[0]
            # A NUL even in a comment means a misjudged encoding, in which the comment may hide entries.
            if b"\0" in raw:
                raise self._not_text(number + 1)
            text = decode(raw)
            self._guessed |= text.encode() != raw
            for line in text.splitlines():
                number += 1
                visible = INVISIBLE.sub("", line)
                if NOT_TEXT.search(visible) and NOT_TEXT.search(without_comment(visible)):
                    raise self._not_text(number)
                yield visible

    def _not_text(self, line: int) -> InputError:
        return InputError(f"{self._name} line {line}: this is not text in a known encoding; save the file as UTF-8")


class _Remarks:
    """Keeps the first few, and counts the rest."""

    def __init__(self, name: str) -> None:
        self._name, self._unnamed = name, 0
        self.named: list[str] = []

    def add(self, line: int, text: object) -> None:
        if len(self.named) < MOST_NAMED:
            self.named.append(f"{self._name} line {line}: {text}")
        else:
            self._unnamed += 1

    def listed(self, noun: str) -> list[str]:
        return [*self.named, f"... and {counted(self._unnamed, noun)}"] if self._unnamed else self.named


def without_comment(line: str) -> str:
    return (_COMMENT.split(line, maxsplit=1)[0] if "#" in line else line).strip()


def says_something(text: str) -> bool:
    # "sep=;" is Excel's note of the delimiter.
    return "".join(text.split()).strip(",;" + QUOTES) not in ("", "sep=")


def shown(text: str) -> str:
    """Text for a message, without anything that could be a password, even in a malformed URL."""
    scheme = SCHEME.match(text)
    start = scheme.end() if scheme else 0
    if header := re.match(r"[\w-]+: ", text):
        text = f"{header[0]}***"
    elif "@" in text:
        text = f"{text[:start]}***@{text.rpartition('@')[2]}"
    elif scheme:
        text = text[:start] + re.sub(r"^([^/:\[\s]*):(?!\d+(?:[/\s]|$)).+", r"\1:***", text[start:])
    return f"'{printable(text[:100])}{'...' if len(text) > 100 else ''}'"
