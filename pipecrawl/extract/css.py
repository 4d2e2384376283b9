"""The URLs that a style sheet names, as a browser's tokenizer reads them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from pipecrawl.web import charsets, media

MAX_BYTES = 4 * 1024 * 1024
"""Only this much of a style sheet is searched, because the tokenizer reads about a megabyte a second."""
STYLE_SHEET = "stylesheet"
"""The `rel` of a link to a style sheet. An @import gets it too."""

# Most styles in a page have none of these, and so need no tokenizer. The last is an escaped letter, as in u\72l.
_MAY_NAME_URL = re.compile(
    r"""url\((?!["']?(?:data:|#))|image-set\(|@import|\\(?:0*[4-7][0-9a-f]|[g-z])""", re.IGNORECASE
)
_CHARSET_RULE = re.compile(rb'@charset "(?!utf-16)([\w.:-]{1,40})";', re.IGNORECASE)
_URL_TOKEN = re.compile(r"""["](?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|(?:[^)\\]|\\.)*+\)""", re.DOTALL)
"""Where a string or an unquoted url() ends. The tokenizer tells only where it begins."""
_TAKE_STRINGS = ("url", "image-set", "-webkit-image-set")


def decode(body: bytes, content_type: str | None) -> str:
    rule = _CHARSET_RULE.match(body)
    return charsets.decode(body, media.charset(content_type) or (rule[1].decode() if rule else None))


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
    """The same text with other references."""
    if not references(css):
        return css
    css = re.sub("\r\n?|\f", "\n", css)  # As the tokenizer does, before it counts lines.
    line_starts = [0, *accumulate(len(line) + 1 for line in css.split("\n"))]
    pieces: list[str] = []
    done = 0
    for token, _ in _url_tokens(_tokens(css)):
        start = line_starts[token.source_line - 1] + token.source_column - 1
        if (new := replace(token.value)) != token.value and (old := _URL_TOKEN.match(css, start)):
            # "<" is escaped too, since the text may stand in a style element.
            quoted = '"' + re.sub(r'["\\<\x00-\x1f]', lambda each: f"\\{ord(each[0]):x} ", new) + '"'
            pieces += css[done:start], f"url({quoted})" if token.type == "url" else quoted
            done = old.end()
    return "".join(pieces) + css[done:]


def _tokens(css: str) -> list[Any]:
    from tinycss2 import parse_component_value_list  # A plain crawl never needs it.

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
