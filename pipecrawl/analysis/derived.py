"""Brings index.db up to date, by reading only the bodies that it does not know."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from pipecrawl.analysis.pages import NoCopyError, Page, document_of
from pipecrawl.model.exchange import Headers
from pipecrawl.store.index import BodyIndex, Key, packed

_PAGES_IN_A_COMMIT = 200


class Body(NamedTuple):
    page: Page
    headers: Headers
    size: int
    key: Key


Derive = Callable[[bytes, str | None, Body], Mapping[str, object]]
"""Takes a page's document and its content type, and gives values by their kind. It runs in the workers."""
Spread = Callable[[Callable[[Body], Any], Sequence[Body]], Generator[Any, None, None]]
"""Like `map`, on all cores."""


def update(index: BodyIndex, bodies: Sequence[Body], kind: str, derive: Derive, spread: Spread) -> list[str]:
    """Derives what is missing of this kind. Gives a sentence for each page that could not be read."""
    missing, problems = [body for body in bodies if not index.has(body.key, kind)], []
    with closing(spread(partial(_derived, derive), missing)) as results:
        pairs = zip(missing, results, strict=True)
        while batch := list(islice(pairs, _PAGES_IN_A_COMMIT)):
            problems += [result for _, result in batch if isinstance(result, str)]
            index.write((body.key, result) for body, result in batch if not isinstance(result, str))
    return problems


def _derived(derive: Derive, body: Body) -> dict[str, bytes] | str:
    try:
        return {kind: packed(value) for kind, value in derive(*document_of(body.page), body).items()}
    except NoCopyError as error:
        return str(error)
    except Exception as error:  # One bad page never stops the others.
        return f"{body.page.url} could not be read ({type(error).__name__}: {error})."
