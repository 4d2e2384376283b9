"""The URLs that a style sheet names, as a browser's tokenizer reads them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from pipecrawl.web import media

MAX_BYTES = 4 * 1024 * 1024
"""Only this much of a style sheet is searched, because the tokenizer reads about a megabyte a second."""
STYLE_SHEET = "stylesheet"
"""The `rel` of a link to a style sheet. An @import gets it too."""

# Most styles in a page have none of these, and so need no tokenizer. The last is an escaped letter, as in u\72l.
_MAY_NAME_URL = re.compile(
    r"""url\((?!["']?(?:data:|#))|image-set\(|@import|\\(?:0*[4-7][0-9a-f]|[g-z])""", re.IGNORECASE
)
_TAKE_STRINGS = ("url", "image-set", "-webkit-image-set")


def decode(body: bytes, content_type: str | None) -> str:
    from tinycss2.bytes import decode_stylesheet_bytes  # A plain crawl never needs it.

    return str(decode_stylesheet_bytes(body, media.charset(content_type))[0])


def references(css: str, is_cut: bool = False) -> Sequence[tuple[str, str]]:
    """Each reference with its `rel`, which is empty unless it is an @import."""
    return _references(css, is_cut) if _MAY_NAME_URL.search(css) else ()


@lru_cache(maxsize=16)  # A site's pages often have the same long style elements.
def _references(css: str, is_cut: bool) -> Sequence[tuple[str, str]]:
    tokens = _tokens(css)
    if is_cut:
        del tokens[-1:]  # It may hold half a URL.
    return [(token.value, rel) for token, rel in _url_tokens(tokens)]


def rewrite(css: str, replace: Callable[[str], str]) -> str:
    """The same rules with other references."""
    if not references(css):
        return css
    tokens, has_changed = _tokens(css), False
    for token, _ in _url_tokens(tokens):
        if (new := replace(token.value)) != token.value:
            # "<" is escaped too, since the text may stand in a style element.
            quoted = '"' + re.sub(r'["\\<\x00-\x1f]', lambda each: f"\\{ord(each[0]):x} ", new) + '"'
            token.representation, has_changed = f"url({quoted})" if token.type == "url" else quoted, True
    if not has_changed:
        return css
    from tinycss2 import serialize

    return str(serialize(tokens)).replace("</", "<\\/")


def _tokens(css: str) -> list[Any]:
    from tinycss2 import parse_component_value_list

    return list(parse_component_value_list(css))


def _url_tokens(tokens: list[Any]) -> Iterator[tuple[Any, str]]:
    # Not recursive, since blocks can nest without end. Each level has its tokens, and the name of its function.
    levels: list[tuple[Iterator[Any], str]] = [(iter(tokens), "")]
    rule = ""
    """The at-rule whose prelude this is. The URL of @namespace or @supports is never loaded."""
    while levels:
        level, function = levels[-1]
        if (token := next(level, None)) is None:
            levels.pop()
            rule = rule if function else ""
        elif token.type == "at-keyword":
            rule = token.lower_value
        elif token.type == "{} block" or token == ";":
            levels.append((iter(getattr(token, "content", ())), ""))
            rule = ""
        elif token.type == "function":
            levels.append((iter(token.arguments), token.lower_name))
        elif token.type == "url" or (token.type == "string" and (function in _TAKE_STRINGS or rule == "import")):
            if rule in ("", "import") and token.value.strip()[:1] not in ("", "#"):
                yield token, STYLE_SHEET if rule else ""
            rule = rule and "after the URL"
