"""Reads seeds.dat and limits.dat as people save them. What could mean two things is an error."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple
from urllib.parse import unquote

from pipecrawl.model.zones import Zone
from pipecrawl.options import tables
from pipecrawl.options.lines import INVISIBLE, NOT_TEXT, QUOTES, SCHEME, Lines, Row, shown
from pipecrawl.web import urls
from pipecrawl.web.addresses import zone_of

SEEDS_FILE, LIMITS_FILE = "seeds.dat", "limits.dat"
_MOST_TITLES = 20
_NOT_HEADER = re.compile(r"[.:\d\u3002\uff0e]|localhost|\Wnone\W*$", re.IGNORECASE)
_LIMITS_HEADER = re.compile(r"\W*(?:host|domain|(?:web)?site|url|address)\D{0,40}(?:page|limit|max|cap)", re.IGNORECASE)
# A browser would read the "htp" of "htp:/example.org" as a host.
_MISTYPED_SCHEME = re.compile(r"(?!localhost)[a-z]+(?::[/\\]|[;.]?//)|h[tps]{2,5}[;.]?[/\\]", re.IGNORECASE)
_DOUBLED_SCHEME = re.compile(r"https?://h?t[tps]{1,4}(?::/|//)", re.IGNORECASE)
_QUOTED = re.compile(rf"[{QUOTES}<]+(.*[^{QUOTES}>])[{QUOTES}>]+")
_SECOND_URL = re.compile(rf"[,;|][{QUOTES}]?(?:https?://|www\.)", re.IGNORECASE)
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
    text = _unquoted(INVISIBLE.sub("", text).strip())
    if NOT_TEXT.search(text):
        raise ValueError(f"{shown(text)} holds characters that are not text")
    if len(text.split()) > 1 or _SECOND_URL.search(text):
        raise ValueError(
            f"{shown(text)} looks like more than one URL; give each by itself, "
            "or write a space inside a URL as %20 and a comma as %2C"
        )
    url = _absolute(text)
    user, _, password = url.split("/", 3)[2].rpartition("@")[0].partition(":")
    try:
        login = unquote(f"{user}:{password}", errors="strict") if user or password else None
    except UnicodeDecodeError:
        raise ValueError(f"the login in {shown(text)} is not UTF-8; write a % in it as %25") from None
    return Seed(urls.without_login(url) + urls.route_of(text), login)


def read_seeds(content: bytes, name: str, is_typed: bool = False) -> tuple[list[Seed], list[str]]:
    """The seeds in the file's order, and warnings. `name` is the file's, for messages.

    In text that was typed into a form, an odd first line is a mistake. It is skipped only if it clearly names columns.
    """
    lines, seeds = Lines(content, name), []
    for row in _seed_rows(lines, is_typed):
        lines.note_read(row)
        try:
            seeds.append(parse_seed(row.text))
        except ValueError as error:
            lines.refuse(row.line, error)
    return seeds, lines.conclude()


def read_limits(content: bytes, name: str, is_typed: bool = False) -> tuple[dict[str, int | None], list[str]]:
    """Pages for each `host` or `*.host` (None for no cap), and warnings."""
    lines = Lines(content, name)
    named = [row for row in _opening(lines) if _LIMITS_HEADER.match(row.text) and not _NOT_HEADER.search(row.text)]
    header = _skip_to(named[-1] if named else None, lines, is_typed)
    rows = list(lines.rows(header.line if header else 0))
    if header and not rows:
        # Skipping it would leave no limits, which allows every host.
        lines.refuse(
            header.line,
            f"{shown(header.text)} is not a host and a number, and no entry follows; "
            "add one such as 'example.org 20', or remove the line to allow any host",
        )
    limits: dict[str, int | None] = {}
    first_lines: dict[str, int] = {}
    for row in rows:
        lines.note_read(row)
        try:
            host, path, pages = _limit(row.text)
            if limits.setdefault(host, pages) != pages:
                raise ValueError(f"{host} already has another limit in line {first_lines[host]}; keep one of them")
        except ValueError as error:
            lines.refuse(row.line, error)
            continue
        first_lines.setdefault(host, row.line)
        if host in ("total", "sum"):
            lines.warn(row.line, f"'{host}' was read as a host name; --max-pages sets a total")
        if path != "/":
            lines.warn(row.line, f"the limit holds for all of {host}; --include narrows it to a path")
    return limits, lines.conclude()


def _seed_rows(lines: Lines, is_typed: bool) -> Iterator[Row]:
    named = tables.header_among(lines, _opening(lines))
    if named and is_typed and not named.is_clear:
        named = None
    header = _skip_to(named.row if named else None, lines, is_typed)
    if header and named and named.width > 1:
        yield from tables.url_cells(lines, named)
        return
    title = header.text.strip(",;") if header else ""
    # Under several column names, "https://example.org/,Home" is not one URL.
    delimiters = set(title) & set(",;")
    for line, row in lines.rows(header.line if header else 0):
        text = row.strip(",; \t")
        if text == title:  # Joined files repeat their header.
            continue
        if delimiters and delimiters & set(text) and not re.fullmatch('"[^"]*"', text):
            lines.refuse(line, f"{shown(text)} has several columns; name the one with the seeds URL in the header")
            continue
        yield Row(line, text)
        if row[-1] in ",;" and text[-1] not in QUOTES:
            lines.warn(line, f"the final '{row[-1]}' was left out; quote the URL to keep it")


def _opening(lines: Lines) -> list[Row]:
    """The rows above the first entry. A header and its titles can only be among these."""
    return list(takewhile(lambda row: not _has_address(row.text), islice(lines.rows(), _MOST_TITLES)))


def _has_address(text: str) -> bool:
    for cell in filter(tables.LIKE_ADDRESS.search, (text.split()[0], *re.split("[,;\t]", text, maxsplit=1000))):
        with suppress(ValueError):
            url = parse_seed(cell.replace("*.", "")).url
            # "Source:" and "No." would pass for hosts too.
            if tables.LIKE_ADDRESS.search(url.split("/")[2].rstrip(".")) or SCHEME.search(cell):
                return True
    return False


def _skip_to(named: Row | None, lines: Lines, is_typed: bool) -> Row | None:
    """Gives the header row, and warns of all that is skipped. Only a first row can be one without a known name."""
    first = next(lines.rows(), None)
    if is_typed and not (named and first and named.line <= first.line):
        return None
    header = named or (first if first and not _NOT_HEADER.search(first.text) else None)
    if header:
        for title in takewhile(lambda row: row.line < header.line, lines.rows()):
            lines.warn(title.line, f"{shown(title.text.strip(',;'))} was skipped as a title")
        lines.warn(header.line, f"{shown(header.text.strip(',;'))} was skipped as a header row")
    return header


def _limit(row: str) -> tuple[str, str, int | None]:
    """A row's host, the path that was typed with it, and its pages."""
    match = _LIMIT_ROW.fullmatch(re.sub(f"[{QUOTES}]", " ", row).strip(",; \t").strip())
    address, gap, amount = match.groups() if match else (row, "", "")
    if not amount:
        raise ValueError(f"{shown(row)} has no number of pages; write it like 'example.org 20' or 'example.org none'")
    address, wildcards = _WILDCARD.subn(r"\1", address)
    url = urls.without_login(_absolute(address))
    unquoted_csv = "," in gap and not re.search(f"[{QUOTES}]{re.escape(amount)}", row)
    return "*." * wildcards + urls.host_of(url), urls.path_of(url), _pages(amount, unquoted_csv=unquoted_csv)


def _pages(amount: str, *, unquoted_csv: bool) -> int | None:
    if amount.lower() == "none":
        return None
    match = _PAGES.fullmatch(amount)
    # In "host,5,100" the 100 may be a third column; in "host,1,000" the 000 is not.
    if match and not (unquoted_csv and re.search(",[1-9]", amount)):
        return int(match[1].replace(",", ""))
    if re.match(r"[-\u2212]\d", amount):
        raise ValueError(f"the number of pages, {shown(amount)}, is negative; write none for no cap")
    raise ValueError(f"{shown(amount)} is not clearly one number of pages; write plain digits such as 1000, or none")


def _absolute(text: str) -> str:
    """The resolved URL, with a scheme added if it had none."""
    scheme = SCHEME.match(text)
    if scheme and scheme[1].lower() not in ("http", "https"):
        raise ValueError(f"{shown(text)} cannot be crawled: only http and https URLs can")
    if (_DOUBLED_SCHEME if scheme else _MISTYPED_SCHEME).match(text):
        raise ValueError(f"{shown(text)} has a mistyped scheme before its host name; begin with http:// or https://")
    rest = text[scheme.end() :] if scheme else text.removeprefix("//")
    if not scheme and "@" in rest.partition("/")[0]:
        raise ValueError(f"{shown(text)} is not a web address; a URL with a login needs its http:// or https://")
    url = None if rest.startswith(("/", "\\")) else urls.resolve(text if scheme else f"https://{rest}")
    host = urls.host_of(urls.without_login(url)) if url else ""
    # Browsers read "5" as the address 0.0.0.5; here it is a number in the wrong place.
    if url is None or not _HOST.fullmatch(host) or (host.replace(".", "").isdigit() and host not in text):
        raise ValueError(f"{shown(text)} has no valid host name and port; write it like https://example.org/")
    if not scheme and zone_of(host) is Zone.LOOPBACK:
        return urls.resolve(f"http://{rest}") or url
    return url


def _unquoted(text: str) -> str:
    match = _QUOTED.fullmatch(text)
    return match[1].strip() if match else text
