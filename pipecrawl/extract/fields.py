"""The values that the user picks from a page with --field, once a page or once for each match of --each."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import soupsieve
from bs4 import BeautifulSoup, Tag

from pipecrawl.errors import InputError
from pipecrawl.extract.embedded import SRCSET_URL
from pipecrawl.web import urls

_ATTRIBUTE = re.compile(r"(.*)(?<!\\)@([\w:.-]+)", re.DOTALL)
_URL_ATTRIBUTE = re.compile(r"(?:.*[-:])?(?:href|src|url)|action|formaction|poster|cite|data|data-original")
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "object": "data"}
"""For the elements that have no text: the attribute that stands in for it."""
_VALUE_ATTRIBUTES |= dict.fromkeys(("link", "area", "base"), "href")
_VALUE_ATTRIBUTES |= dict.fromkeys(("img", "source", "track", "embed", "iframe", "script", "audio", "video"), "src")
_BLOCK = re.compile(
    "address|article|aside|blockquote|br|caption|d[dlt]|details|div|figcaption|figure|footer|h[1-6r]|header|li|main|nav"
    "|[ou]l|option|p|pre|section|summary|table|t[dhr]"
)
_SCRIPT_MARKS = {"sup": "^", "sub": "_"}
_NUMBER = re.compile(r"\s*[-+\u2212]?\d")


class _Field(NamedTuple):
    selector: soupsieve.SoupSieve | None
    """None stands for the match of --each itself."""
    attribute: str | None


class Fields:
    def __init__(self, given: Iterable[str], each: str | None, taken: Collection[str]) -> None:
        """Reads `NAME=CSS` and `NAME=CSS@ATTRIBUTE` texts. A mistake, or a name that is `taken`, raises InputError."""
        self._each = None if each is None else _compiled(each, "--each", "each")
        self._fields: dict[str, _Field] = {}
        for text in given:
            name, _, wanted = (part.strip() for part in text.partition("="))
            css, attribute = split.groups() if (split := _ATTRIBUTE.fullmatch(wanted)) else (wanted, None)
            if not name or "[" in name or not (css or (attribute and self._each)):
                raise InputError(
                    f"--field needs the form NAME=CSS or NAME=CSS@ATTRIBUTE, as in price=.price, not {text!r}.", "field"
                )
            if name in taken or name in self._fields:
                raise InputError(f"--field cannot be named {name}: each record has that key already.", "field")
            selector = None if self._each and css in ("", ":scope") else _compiled(css, f"--field {name}", "field")
            self._fields[name] = _Field(selector, attribute and attribute.lower())
        if self._each and not self._fields:
            self._fields["text"] = _Field(None, None)

    @property
    def names(self) -> list[str]:
        return list(self._fields)

    def records(self, soup: BeautifulSoup, url: str) -> Iterator[dict[str, str | None]]:
        declared = soup.find("base", href=True)
        base = urls.base_of(url, str(declared["href"]) if declared else None)
        for scope in self._each.select(soup) if self._each else [soup]:
            yield {
                name: _value(selector.select_one(scope) if selector else scope, attribute, base)
                for name, (selector, attribute) in self._fields.items()
            }


def _compiled(css: str, flag: str, option: str) -> soupsieve.SoupSieve:
    try:
        return soupsieve.compile(css)
    except (soupsieve.SelectorSyntaxError, NotImplementedError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{flag} needs a CSS selector, not {css!r}: {cause}.", option) from None


def _value(element: Tag | None, attribute: str | None, base: str) -> str | None:
    if element is None:
        return None
    if attribute is None:
        text, attribute = _text(element), _VALUE_ATTRIBUTES.get(element.name)
        if text or attribute is None or not element.has_attr(attribute):
            return text
    if not element.has_attr(attribute):
        return None
    value = " ".join(element.get_attribute_list(attribute)).strip()
    if attribute.endswith("srcset"):
        return SRCSET_URL.sub(lambda each: (urls.join(each[1], base) or each[1]) + each[0][len(each[1]) :], value)
    if value and _URL_ATTRIBUTE.fullmatch(attribute):
        return urls.join(value, base) or value
    return " ".join(value.split())


def _text(element: Tag) -> str:
    """On one line. Blocks stay apart, and so do a number and its exponent or index."""
    shown, pieces = set(map(id, element.strings)), [""]
    levels = [(iter(element.contents), "")]
    while levels:
        children, ending = levels[-1]
        node = next(children, None)
        if node is None:
            levels.pop()
            pieces += ending
        elif isinstance(node, Tag):
            gap = " " if _BLOCK.fullmatch(node.name) else ""
            if node.name in _SCRIPT_MARKS and pieces[-1][-1:].isdigit() and _NUMBER.match(node.get_text()):
                pieces.append(_SCRIPT_MARKS[node.name])
            pieces += gap
            levels.append((iter(node.contents), gap))
        elif id(node) in shown:
            pieces.append(str(node))
    return " ".join("".join(pieces).split())
