"""Reads seeds.dat and limits.dat as people save them. What could mean two things is an error."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from pipecrawl.errors import InputError
from pipecrawl.model.text import printable
from pipecrawl.model.zones import Zone
from pipecrawl.web import urls
from pipecrawl.web.addresses import zone_of
from pipecrawl.web.charsets import decode, unmarked

_QUOTES = "\"'\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb`"
# Left by copying from web pages, by joining files, and by DOS.
_INVISIBLE = re.compile("[\x1a\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_COMMENT = re.compile(rf"^[\s{_QUOTES}]*+#|\s#")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffd]")
_NOT_HEADER = re.compile(r"[.:\d\u3002\uff0e]|localhost|\Wnone\W*$", re.IGNORECASE)
_QUOTED = re.compile(rf"[{_QUOTES}<]+(.*[^{_QUOTES}>])[{_QUOTES}>]+")
_SECOND_URL = re.compile(rf"[,;|][{_QUOTES}]?(?:https?://|www\.)", re.IGNORECASE)
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*)://", re.IGNORECASE)
_HOST = re.compile(r"(?!https?$)(?:[a-z0-9_-]+\.)*[a-z0-9_-]+\.?|\[[0-9a-f:]+\]")
_LIMIT_ROW = re.compile(r"([^\s,;]+)([\s,;]*)(.*)")
_WILDCARD = re.compile(r"^((?:https?://)?)\*\.", re.IGNORECASE)
_PAGES = re.compile(r"\+?(\d{1,15}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.00?)?", re.ASCII)


class Seed(NamedTuple):
    url: str
    """Absolute and without user info, but not yet normalized."""
    login: str | None
    """The `user:password` that the URL carried."""


def parse_seed(text: str) -> Seed:
    """Reads a URL as a person typed it, or raises ValueError with the cause."""
    text = _unquoted(_INVISIBLE.sub("", text).strip())
    if _NOT_TEXT.search(text):
        raise ValueError(f"{_shown(text)} holds characters that are not text")
    if len(text.split()) > 1 or _SECOND_URL.search(text):
        raise ValueError(
            f"{_shown(text)} looks like more than one URL; give each by itself, "
            "or write a space inside a URL as %20 and a comma as %2C"
        )
    url = _absolute(text)
    user, _, password = url.split("/", 3)[2].rpartition("@")[0].partition(":")
    try:
        login = unquote(f"{user}:{password}", errors="strict") if user or password else None
    except UnicodeDecodeError:
        raise ValueError(f"the login in {_shown(text)} is not UTF-8; write a % in it as %25") from None
    return Seed(urls.without_login(url), login)


def read_seeds(content: bytes, name: str) -> tuple[list[Seed], list[str]]:
    """The seeds in the file's order, and warnings. `name` is the file's, for messages."""
    header, rows, warnings = _rows(content, name)
    # Under several column names, "https://example.org/,Home" is not one URL.
    delimiters = set(header[1]) & set(",;") if header else set()
    seeds = []
    for number, row in rows:
        text = row.strip(",; \t")
        try:
            if delimiters & set(text) and not re.fullmatch('"[^"]*"', text):
                raise ValueError(f"{_shown(text)} has several columns; keep only the URL")
            seeds.append(parse_seed(text))
        except ValueError as error:
            raise InputError(f"{name} line {number}: {error}") from None
        if row[-1] in ",;" and text[-1] not in _QUOTES:
            warnings.append(f"{name} line {number}: the final '{row[-1]}' was left out; quote the URL to keep it")
    return seeds, warnings


def read_limits(content: bytes, name: str) -> tuple[dict[str, int | None], list[str]]:
    """Pages for each `host` or `*.host` (None for no cap), and warnings."""
    header, rows, warnings = _rows(content, name)
    if header and not rows:
        # Skipping it would leave no limits, which allows every host.
        raise InputError(
            f"{name} line {header[0]}: {_shown(header[1])} is not a host and a number, and no entry follows; "
            "add one such as 'example.org 20', or remove the line to allow any host"
        )
    limits: dict[str, int | None] = {}
    first_lines: dict[str, int] = {}
    for number, row in rows:
        try:
            host, path, pages = _limit(row)
            if limits.setdefault(host, pages) != pages:
                raise ValueError(f"{host} already has another limit in line {first_lines[host]}; keep one of them")
        except ValueError as error:
            raise InputError(f"{name} line {number}: {error}") from None
        first_lines.setdefault(host, number)
        if host in ("total", "sum"):
            warnings.append(f"{name} line {number}: '{host}' was read as a host name; --max-pages sets a total")
        if path != "/":
            warnings.append(f"{name} line {number}: the limit holds for all of {host}; --include narrows it to a path")
    return limits, warnings


def _rows(content: bytes, name: str) -> tuple[tuple[int, str] | None, list[tuple[int, str]], list[str]]:
    """The header row, if there is one, the other lines that say something, each with its number, and warnings."""
    rows = []
    # Each line is decoded by itself, so that a comment pasted in another encoding spoils no other line.
    content = unmarked(content)
    text = "".join(map(decode, content.splitlines(keepends=True)))
    for number, line in enumerate(text.splitlines(), 1):
        row = _COMMENT.split(_INVISIBLE.sub("", line), maxsplit=1)[0].strip()
        # A NUL even in a comment means a misjudged encoding, in which the comment may hide entries.
        if _NOT_TEXT.search(row) or "\0" in line:
            raise InputError(f"{name} line {number}: this is not text in a known encoding; save the file as UTF-8")
        # "sep=;" is Excel's note of the delimiter.
        if "".join(row.split()).strip(",;" + _QUOTES) not in ("", "sep="):
            rows.append((number, row))
    header, warnings = None, []
    if rows and not _NOT_HEADER.search(rows[0][1]):
        header, rows = (rows[0][0], rows[0][1].strip(",;")), rows[1:]
        warnings.append(f"{name} line {header[0]}: {_shown(header[1])} was skipped as a header row")
    if text.encode() != content and (guessed := next((row for row in rows if not row[1].isascii()), None)):
        warnings.append(
            f"{name} is not all UTF-8, so its encoding was guessed, and line {guessed[0]} was read as "
            f"{_shown(guessed[1])}; if that is wrong, save the file as UTF-8"
        )
    return header, rows, warnings


def _limit(row: str) -> tuple[str, str, int | None]:
    """A row's host, the path that was typed with it, and its pages."""
    match = _LIMIT_ROW.fullmatch(re.sub(f"[{_QUOTES}]", " ", row).strip(",; \t").strip())
    address, gap, amount = match.groups() if match else (row, "", "")
    if not amount:
        raise ValueError(f"{_shown(row)} has no number of pages; write it like 'example.org 20' or 'example.org none'")
    address, wildcards = _WILDCARD.subn(r"\1", address)
    url = urls.without_login(_absolute(address))
    unquoted_csv = "," in gap and not re.search(f"[{_QUOTES}]{re.escape(amount)}", row)
    return "*." * wildcards + urls.host_of(url), urls.path_of(url), _pages(amount, unquoted_csv=unquoted_csv)


def _pages(amount: str, *, unquoted_csv: bool) -> int | None:
    if amount.lower() == "none":
        return None
    match = _PAGES.fullmatch(amount)
    # In "host,5,100" the 100 may be a third column; in "host,1,000" the 000 is not.
    if match and not (unquoted_csv and re.search(",[1-9]", amount)):
        return int(match[1].replace(",", ""))
    if re.match(r"[-\u2212]\d", amount):
        raise ValueError(f"the number of pages, {_shown(amount)}, is negative; write none for no cap")
    raise ValueError(f"{_shown(amount)} is not clearly one number of pages; write plain digits such as 1000, or none")


def _absolute(text: str) -> str:
    """The resolved URL, with a scheme added if it had none."""
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise ValueError(f"{_shown(text)} cannot be crawled: only http and https URLs can")
    rest = text[scheme.end() :] if scheme else text.removeprefix("//")
    if not scheme and "@" in rest.partition("/")[0]:
        raise ValueError(f"{_shown(text)} is not a web address; a URL with a login needs its http:// or https://")
    url = None if rest.startswith(("/", "\\")) else urls.resolve(text if scheme else f"https://{rest}")
    host = urls.host_of(urls.without_login(url)) if url else ""
    # Browsers read "5" as the address 0.0.0.5; here it is a number in the wrong place.
    if url is None or not _HOST.fullmatch(host) or (host.replace(".", "").isdigit() and host not in text):
        raise ValueError(f"{_shown(text)} has no valid host name and port; write it like https://example.org/")
    if not scheme and zone_of(host) is Zone.LOOPBACK:
        return urls.resolve(f"http://{rest}") or url
    return url


def _unquoted(text: str) -> str:
    match = _QUOTED.fullmatch(text)
    return match[1].strip() if match else text


def _shown(text: str) -> str:
    """Text for a message, without anything that could be a password, even in a malformed URL."""
    scheme = _SCHEME.match(text)
    start = scheme.end() if scheme else 0
    if "@" in text:
        text = f"{text[:start]}***@{text.rpartition('@')[2]}"
    elif scheme:
        text = text[:start] + re.sub(r"^([^/:\[\s]*):(?!\d+(?:[/\s]|$)).+", r"\1:***", text[start:])
    return f"'{printable(text[:100])}{'...' if len(text) > 100 else ''}'"
