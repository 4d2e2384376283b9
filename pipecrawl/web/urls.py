"""Resolving and normalizing URLs. A normalized URL is a page's identity."""

import re
import string
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import quote_from_bytes, unquote

from ada_url import join_url

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
# A stray % that decoding its neighbours would turn into an escape, as in %%34%31.
_NEARLY_ESCAPE = re.compile(r"%(?![0-9a-f]{2})(?=(?:[0-9a-f]|%3[0-9]|%[46][1-6]){2})", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/;]*", re.IGNORECASE)
_SESSION_PARAMETERS = ("jsessionid", "phpsessid")
_INDEX_NAMES = ("index.html", "default.htm")
# An origin, the root or some "../", and then a path in which nothing is to be escaped, dropped or resolved.
_PLAIN_REFERENCE = re.compile(
    r"(?=[^#])((?:(?:https?:)?//[\w.:-]{1,260}+)?/|(?:\.\./){0,9}+)((?:[\w~-][\w.~-]*+/?+)*+)#?", re.ASCII
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_LEFT_IN_QUERY = string.punctuation.replace("#", "")
# Python's codec for a WHATWG encoding, where the name is unknown to it or means a smaller set.
_CODECS = {
    "big5": "cp950",
    "euc-kr": "cp949",
    "iso-8859-8-i": "iso8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "ascii",
}


class Target(NamedTuple):
    """Where a link leads."""

    url: str
    """The normalized URL."""
    spelling: str
    """What to request: the same, but with `index.html` where the link had it."""


_target = partial(tuple.__new__, Target)  # Twice as fast as calling the class.


def join(reference: str, base: str | None = None) -> str | None:
    """The absolute URL as a browser reads it, of any scheme; None if it is malformed."""
    try:
        return join_url(base or "about:blank", reference)
    except ValueError:
        return None


def resolve(reference: str, base: str | None = None) -> str | None:
    """The absolute URL without its fragment; None unless it is http or https."""
    url = join(reference, base)
    return url.partition("#")[0] if url and url.startswith(("http://", "https://")) else None


def normalize(
    reference: str, base: str | None = None, strip: Sequence[str] = (), routes: bool = False
) -> Target | None:
    """Resolves and normalizes a reference. `strip` holds globs of further query parameters to drop.

    With `routes`, a fragment stays if it is a hash route.
    """
    url = resolve(reference, base)
    if url is None:
        return None
    path, _, query = _with_tidy_escapes(without_login(url)).partition("?")
    if ";" in path:
        start = len(origin_of(path))
        # Resolved again, since "..;jsessionid=1" leaves a dot segment behind.
        path = resolve(path[:start] + _SESSION_IN_PATH.sub("", path[start:])) or path
    query = query and _stripped(query, strip)
    if routes and (route := route_of(join(reference, base) or "")):
        route, _, parameters = _with_tidy_escapes(route).partition("?")
        query += route + _stripped(parameters, strip)
    spelling = path + query
    folder, _, name = path.rpartition("/")
    return Target(f"{folder}/{query}" if name.lower() in _INDEX_NAMES else spelling, spelling)


def normalize_plain(reference: str, folder: str) -> Target | None:
    """What `normalize` gives, but several times faster. None unless the reference is valid and has a plain path.

    `folder` is that of the base.
    """
    if not (match := _PLAIN_REFERENCE.fullmatch(reference)) or not (start := _folder_url(match[1] or "./", folder)):
        return None
    spelling = start + match[2]
    path, _, name = spelling.rpartition("/")
    return _target((f"{path}/" if name.lower() in _INDEX_NAMES else spelling, spelling))


def route_of(reference: str) -> str:
    """The hash route, as in `#/guide` or `#!/guide`, without any anchor after it. Empty if there is none."""
    fragment = reference.partition("#")[2]
    return "#" + fragment.partition("#")[0] if fragment.startswith(("/", "!/")) else ""


def base_of(url: str, base_href: str | None) -> str:
    """What a page's references are resolved against, given the href of its first `<base>`."""
    base = (base_href and join(base_href, url)) or url
    # A long base is repeated in every link, so a small page could fill the memory.
    return url if base.startswith(("data:", "javascript:")) or len(base) > 2048 else base


def folder_of(base: str) -> str:
    """The base without its last path segment and its query."""
    return join(".", base) or base


def with_query_in(encoding: str, reference: str) -> str:
    """The reference with its query escaped as a browser does on a page in this WHATWG encoding."""
    if reference.isascii() or encoding.lower().startswith(("utf-", "replacement")):
        return reference
    codec = _CODECS.get(encoding.lower(), encoding)
    address, hash_mark, fragment = reference.partition("#")
    path, mark, query = address.partition("?")
    return path + mark + _NOT_ASCII.sub(lambda run: _escaped(run[0], codec), query) + hash_mark + fragment


def without_login(url: str) -> str:
    """A resolved URL without its user name and password."""
    if "@" not in url:
        return url
    scheme, _, authority, rest = url.split("/", 3)
    return f"{scheme}//{authority.rpartition('@')[2]}/{rest}"


def origin_of(url: str) -> str:
    """Scheme, host and port of a normalized URL, as in `https://example.org:8443`."""
    return url[: url.index("/", 8)]


def host_of(url_or_origin: str) -> str:
    """The host name without its port. An IPv6 address keeps its brackets."""
    authority = url_or_origin.split("/", 3)[2]
    return authority if authority.endswith("]") else authority.rsplit(":", 1)[0]


def path_of(url: str) -> str:
    """Path and query of a normalized URL."""
    return url[url.index("/", 8) :].partition("#")[0]


def glob_matches(glob: str, text: str) -> bool:
    """Whether the whole text fits a pattern in which only `*` is special. Never backtracks."""
    first, *middle = _pieces(glob)
    if not middle:
        return text == first
    last = middle.pop()
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for piece in middle:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


@lru_cache(maxsize=4096)
def _folder_url(reference: str, base: str) -> str | None:
    target = normalize(reference, base)
    return target.url if target else None


@lru_cache(maxsize=1024)
def _pieces(glob: str) -> list[str]:
    return glob.split("*")


def _with_tidy_escapes(text: str) -> str:
    return _ESCAPE.sub(_tidy_escape, _NEARLY_ESCAPE.sub("%25", text)) if "%" in text else text


def _stripped(query: str, strip: Sequence[str]) -> str:
    """The parameters that stay, after a question mark. Empty if none does."""
    query = "&".join(pair for pair in query.split("&") if not _is_dropped(pair.partition("=")[0], strip))
    return query and "?" + query


def _tidy_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def _escaped(text: str, codec: str) -> str:
    try:
        return quote_from_bytes(text.encode(codec), _LEFT_IN_QUERY)
    except UnicodeEncodeError:
        if len(text) > 1:
            return "".join(_escaped(character, codec) for character in text)
    # Browsers map the bytes that a Windows code page leaves unused to the control characters of the same number.
    return f"%{ord(text):02X}" if ord(text) < 0xA0 else f"%26%23{ord(text)}%3B"


def _is_dropped(parameter: str, strip: Sequence[str]) -> bool:
    if parameter.lower() in _SESSION_PARAMETERS:
        return True
    return any(glob_matches(glob, parameter) or glob_matches(glob, unquote(parameter)) for glob in strip)
