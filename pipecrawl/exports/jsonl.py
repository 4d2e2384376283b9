"""The JSON Lines export: one object a page, with its Markdown and the fields that the user selects."""

from collections.abc import Iterable, Mapping

import soupsieve
from bs4 import Tag

from pipecrawl.analysis.pages import Page
from pipecrawl.errors import InputError
from pipecrawl.exports.formats import to_json

_KEYS = ("url", "title", "content_type", "sha256", "fetched_at", "markdown")


def read_fields(given: Iterable[str]) -> dict[str, soupsieve.SoupSieve]:
    """Checks and compiles `NAME=CSS` texts."""
    fields = {}
    for each in given:
        name, _, css = (part.strip() for part in each.partition("="))
        if not name or not css or "[" in name:
            raise InputError(f"--field needs the form NAME=CSS, as in price=.price, not {each!r}.", "field")
        if name in _KEYS or name in fields:
            raise InputError(f"--field cannot be named {name}: each page has that key already.", "field")
        try:
            fields[name] = soupsieve.compile(css)
        except (soupsieve.SelectorSyntaxError, NotImplementedError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"--field {name} needs a CSS selector, not {css!r}: {cause}.", "field") from None
    return fields


def line(page: Page, fields: Mapping[str, soupsieve.SoupSieve]) -> bytes:
    record = {key: getattr(page, key) for key in _KEYS}
    record |= {name: _text(selector.select_one(page.soup)) for name, selector in fields.items()}
    return f"{to_json(record)}\n".encode()


def _text(element: Tag | None) -> str | None:
    if element is None:
        return None
    text = str(element.get("content", "")) if element.name == "meta" else element.get_text()
    return " ".join(text.split())
