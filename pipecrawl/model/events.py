"""What a running crawl tells whoever is watching."""

from typing import NamedTuple


class Note(NamedTuple):
    text: str
    warning: bool = False


class Progress(NamedTuple):
    pages: int
    max_pages: int | None
    queued: int
    errors: int
    waiting_for: str
