"""robots.txt by RFC 9309: which rules are ours, and which of them decides a path."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote

from pipecrawl.model.parsed import Record
from pipecrawl.model.reasons import Cause, Reason
from pipecrawl.model.tasks import MAX_ROBOTS_BYTES
from pipecrawl.model.text import printable
from pipecrawl.model.wording import because
from pipecrawl.web.charsets import unmarked
from pipecrawl.web.urls import glob_matches

MAX_BYTES = MAX_ROBOTS_BYTES

_SHOWN = 200
_UNSTORABLE = re.compile("[\0\udc80-\udcff]+")
# A Latin-1 no-break space, and the characters without width that come along when text is copied from a page.
_ODD = "[\udca0\xad\u180e\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
_ODD_SPACE = re.compile(rf"(?={_ODD})(?:(?<![^\s:])(?!(?<=[\r\n])\ufeff){_ODD}++|(?<!{_ODD}){_ODD}++(?![^\s#:]))")
"""Matches only around names and values, since inside a path these bytes count like any other. A byte order mark at
the start of a later line stays too, and spoils that line as it does for Google."""
_BROKEN_MARK = re.compile(r"\A(?:\ufeff|%EF(?:%BB)?)++")
"""What is left of a doubled or cut byte order mark. It would hide the first line, so Google skips it too."""
_LINE_END = re.compile(r"\r\n?|\n")
_WEB_PAGE = re.compile(r"\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(/?(?:br|p|div|pre|li|td|h[1-6]|title|body)\b)?[^<>\r\n]*+>", re.IGNORECASE)
_BREAK = "\0"
"""Stands for a tag that breaks the line in a browser. `text_of` leaves no such character."""
# Common slips are forgiven, since their author meant to keep robots out: a missing colon, a doubled letter.
_RECORD = re.compile(
    r"\s*+(?:(?P<agent>user[-_\s]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow)"
    r"|(?P<delay>crawl[-_\s]?delay)|(?P<sitemap>site-?map))(?:\s*+:|\s(?=\s*+\S++\s*+$))",
    re.IGNORECASE,
)
_NAME = re.compile(r"\*(?!\S)|[\w.-]*")
_TOKEN = re.compile(r"[a-z_-]*")
_PERHAPS = "?"
"""Stands for names such as `mybot2`. RFC 9309 has no digits in a name, so Google reads that as `mybot`. It may as
well be another robot, so its group can forbid us something, but never frees us from the group for `*`."""
_RESPELLED = re.compile(r"%[0-9A-Fa-f]{2}|[^!-~]+|[*$]")
_MAY_BE_RESPELLED = re.compile(r"[^!-#&-)+-~]")
"""The characters with which `_RESPELLED` can begin. One class is far quicker to seek."""
# Escaping one of these changes what a URL or a pattern means, so their escapes stay.
_DELIMITERS = "/?#&=;+%*$"


class _Rule(NamedTuple):
    """Of two rules that match, the greater decides: the longer, then Allow, then the earlier."""

    length: int
    allows: bool
    minus_line: int
    written: str


_NO_RULE = _Rule(0, True, 0, "")


class Rules:
    """What one robots.txt asks of one robot."""

    __slots__ = ("_also", "_globs", "_lengths", "_prefixes", "crawl_delay", "sitemaps")

    def __init__(
        self,
        lines: Iterable[tuple[int, bool, str]] = (),
        crawl_delay: float | None = None,
        sitemaps: tuple[str, ...] = (),
        also: "Rules | None" = None,
    ) -> None:
        """`lines` holds each rule's line number, whether it allows, and its pattern. `also` can only forbid more."""
        self._also = also
        self.crawl_delay = crawl_delay
        self.sitemaps = sitemaps
        # Most rules are plain prefixes. Those are looked up, so a long file costs no more than a short one.
        self._prefixes: dict[str, _Rule] = {}
        globs: dict[str, _Rule] = {}
        for line, allows, written in lines:
            anchored = written.endswith("$")
            pattern = _loosened("*".join(map(_respelled, written.removesuffix("$").split("*"))))
            rule = _Rule(len(pattern) + anchored, allows, -line, written[:_SHOWN])
            if anchored:
                table, key = globs, pattern
            else:
                key = pattern.rstrip("*")
                table, key = (globs, key + "*") if "*" in key else (self._prefixes, key)
            table[key] = max(rule, table.get(key, _NO_RULE))
        self._lengths = sorted({len(prefix) for prefix in self._prefixes})
        self._globs = sorted(
            ((rule, glob, max(glob.split("*"), key=len)) for glob, rule in globs.items()), reverse=True
        )

    def forbids(self, path_and_query: str) -> Cause | None:
        """The line that forbids a request; None if it is allowed."""
        return self._own_ban(path_and_query) or (self._also.forbids(path_and_query) if self._also else None)

    def _own_ban(self, path_and_query: str) -> Cause | None:
        if not (self._prefixes or self._globs) or path_and_query == "/robots.txt":
            return None
        strict = loose = path_and_query
        if _MAY_BE_RESPELLED.search(path_and_query):
            strict = _respelled(path_and_query)
            loose = _loosened(strict)
        best = _NO_RULE
        for length in self._lengths:
            if length > len(loose):
                break
            if rule := self._prefixes.get(loose[:length]):
                best = max(best, rule)
        for rule, glob, longest_piece in self._globs:
            if rule < best:
                break
            subject = loose if "?" in glob else strict
            if longest_piece in subject and glob_matches(glob, subject):
                best = rule
        if best.allows:
            return None
        shown = printable(best.written)
        shown = shown if len(shown) < _SHOWN else shown[: _SHOWN - 3] + "..."
        return because(Reason.ROBOTS_RULE, line=-best.minus_line, pattern=shown)


def text_of(body: bytes) -> str:
    """The file as text that SQLite can hold. Rules match octets, so a byte that is not UTF-8 becomes its escape."""
    text = unmarked(body[: MAX_BYTES + 1]).decode("utf-8", "surrogateescape")
    if len(body) > MAX_BYTES:
        # Half a pattern would match more than the whole one does.
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
    if not text.isascii():
        text = _ODD_SPACE.sub(" ", text)
    return _UNSTORABLE.sub(lambda match: quote(match[0], errors="surrogateescape"), text)


def name_of(user_agent: str) -> str:
    """The name that a robot goes by: `mybot` for `MyBot/1.0 (+https://example.org)`."""
    match = _NAME.match(user_agent.strip())
    return match[0].lower() if match else ""


def read_records(text: str) -> list[Record]:
    """The lines that say something to any robot. A file that is a web page is read without its tags."""
    if in_page := _WEB_PAGE.match(text):
        text = _TAG.sub(lambda tag: _BREAK if tag[1] else "", text)
    return [
        (line, field, value)
        for line, field, value in _records(text)
        # A page's menu may say "Sitemap" too.
        if not (in_page and field == "sitemap") or value.lower().startswith(("http://", "https://"))
    ]


def rules_for(records: Iterable[Record], user_agent: str) -> Rules:
    """The rules of all groups that name this robot or, if none does, of all groups for `*`."""
    name = name_of(user_agent)
    rules: dict[str, list[tuple[int, bool, str]]] = {}
    delays: dict[str, float] = {}
    sitemaps: dict[str, None] = {}
    group: set[str] = set()
    group_has_rules = False
    for line, field, value in records:
        if field == "agent":
            if group_has_rules:
                group, group_has_rules = set(), False
            agent = name_of(value)
            if name and agent not in (name, "*") and _TOKEN.findall(agent)[0] == name:
                agent = _PERHAPS
            if agent and agent in (name, _PERHAPS, "*"):
                group.add(agent)
                rules.setdefault(agent, [])
        elif field == "sitemap":
            sitemaps[value] = None
        elif field == "delay":
            if (seconds := _seconds(value)) is not None:
                delays.update({agent: max(seconds, delays.get(agent, 0)) for agent in group})
        else:
            group_has_rules = True
            for agent in group if value else ():
                rules[agent].append((line, field == "allow", value))
    named = tuple(filter(None, sitemaps))
    if name in rules:
        return Rules(rules[name], delays.get(name), named)
    also = Rules(rules[_PERHAPS]) if _PERHAPS in rules else None
    return Rules(rules.get("*", ()), max(delays.values(), default=None), named, also)


def _records(text: str) -> Iterator[Record]:
    for number, line in enumerate(_LINE_END.split(_BROKEN_MARK.sub("", text)), 1):
        for piece in line.split(_BREAK):
            record = piece.partition("#")[0]
            if match := _RECORD.match(record):
                yield number, str(match.lastgroup), record[match.end() :].strip()


def _seconds(value: str) -> float | None:
    try:
        seconds = float(value)
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None


def _respelled(text: str) -> str:
    """One spelling for all that mean the same octets."""
    return _RESPELLED.sub(_respell, text)


def _respell(match: re.Match[str]) -> str:
    if match[0][0] != "%":
        return quote(match[0], errors="surrogatepass")
    character = chr(int(match[0][1:], 16))
    return character if "!" <= character <= "~" and character not in _DELIMITERS else match[0].upper()


def _loosened(text: str) -> str:
    """Inside a query, `/` and `?` delimit nothing, so they equal their escapes."""
    path, mark, query = text.partition("?")
    return path + mark + query.replace("%2F", "/").replace("%3F", "?") if "%" in query else text
