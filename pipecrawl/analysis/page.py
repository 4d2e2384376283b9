"""A page, which reads its body only when asked. This imports no SQLAlchemy, so workers start quickly."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pipecrawl.errors import PipecrawlError
from pipecrawl.store import old_bodies
from pipecrawl.store.by_digest import RENDERED, RENDERED_TYPE
from pipecrawl.store.cache import cache_file
from pipecrawl.web import media

if TYPE_CHECKING:
    from bs4 import BeautifulSoup


class NoCopyError(PipecrawlError):
    """Neither the cache nor the history holds the body that the crawl downloaded."""


@dataclass(frozen=True)
class Page:
    """A URL that answered with a whole body.

    `body`, `is_html`, `soup` and `markdown` read the copy in the cache or in the history. They raise
    PipecrawlError if neither has what this crawl downloaded. If the page was rendered, `title`, `soup` and
    `markdown` come from the rendered document.
    """

    url: str
    title: str | None
    content_type: str | None
    sha256: str
    fetched_at: str
    """ISO 8601, UTC."""
    _folder: Path = field(repr=False, compare=False)
    _replaced: bool = field(repr=False, compare=False)
    _rendered: str | None = field(default=None, repr=False)

    @property
    def body(self) -> bytes:
        """As the server sent it, with any content encoding undone."""
        name = cache_file(self.url)
        try:
            body = (self._folder / name).read_bytes()
            if hashlib.sha256(body).hexdigest() == self.sha256:
                return body
            fate = (
                f"{'was replaced by a later crawl' if self._replaced else 'has changed since it was crawled'} ({name})"
            )
        except OSError as error:
            fate = f"cannot be read ({name}: {error.strerror})"
        if (old := old_bodies.read(self._folder, self.sha256)) is None:
            raise NoCopyError(f"The copy of {self.url} {fate}.")
        return old

    @property
    def is_html(self) -> bool:
        return media.is_html(self.content_type, self.body)

    @cached_property
    def soup(self) -> "BeautifulSoup":
        """The document; an empty one unless the page is HTML."""
        from pipecrawl.extract.soup import make_soup  # Slow to import, and most readers never need it.

        body, content_type = document_of(self)
        return make_soup(body if media.is_html(content_type, body) else b"", content_type)

    @property
    def markdown(self) -> str | None:
        """The main content of HTML, or the whole of plain text. None for any other type."""
        from pipecrawl.extract import text

        found = text.read(*document_of(self), self.url)
        return found.markdown if found else None


def document_of(page: Page) -> tuple[bytes, str | None]:
    """What the page's text is read from, with its content type: the rendered document, or else the body."""
    if page._rendered is None:
        return page.body, page.content_type
    if (document := RENDERED.read(page._folder, page._rendered)) is not None:
        return document, RENDERED_TYPE
    raise NoCopyError(f"The rendered copy of {page.url} is missing or has changed ({RENDERED.file(page._rendered)}).")


def is_rendered(page: Page) -> bool:
    return page._rendered is not None


def document_digest(page: Page) -> str:
    """The SHA-256 of what `document_of` gives."""
    return page._rendered or page.sha256
