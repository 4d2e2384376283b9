"""The syntax of a refresh and of the Link header, which both point to another page."""

import re
from typing import NamedTuple

_REFRESH = re.compile(r"\s*+([\d.]++)(?=[\s;,]|\Z)\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*)", re.I | re.S | re.A)
_LINK = re.compile(r'<([^<>]*+)>((?:"[^"]*+"|[^,<"])*+)')
_PARAMETER = re.compile(r';\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*+)"|([^;]*+))')


class Refresh(NamedTuple):
    seconds: float
    reference: str
    """Empty if the page only loads itself again."""


def read_refresh(content: str) -> Refresh | None:
    """Reads a Refresh header, or the content of the meta tag. None if a browser would ignore it."""
    match = _REFRESH.match(content)
    if match is None:
        return None
    delay, target = match.groups()
    if target.startswith(("'", '"')):
        target = target[1:].partition(target[0])[0]
    # Browsers ignore the fraction.
    return Refresh(float(delay.partition(".")[0] or 0), target)


def link_entries(link_header: str) -> list[tuple[str, dict[str, str]]]:
    """Each reference of a Link header, with its parameters in lower case. Of a repeated one, the first counts."""
    return [
        (reference, {name: (quoted or bare).strip() for name, quoted, bare in _PARAMETER.findall(rest.lower())[::-1]})
        for reference, rest in _LINK.findall(link_header)
    ]


def linked_as(relation: str, link_header: str) -> list[str]:
    """The references that a Link header marks with this `rel`."""
    return [reference for reference, named in link_entries(link_header) if relation in named.get("rel", "").split()]
