"""What a page and its headers declare about it: its language, description, canonical URL, date and noindex."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from turbohtml import Document, Element, Text, escape
from turbohtml.extract import dates

from pipecrawl.extract import directives, html
from pipecrawl.extract.languages import language_of
from pipecrawl.extract.pointers import linked_as, read_refresh
from pipecrawl.extract.text import Text as PageText
from pipecrawl.model.exchange import Headers, header, header_values
from pipecrawl.web import urls

_LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{1,8})*", re.IGNORECASE | re.ASCII)
_DATE_NAMES = (
    *("article:published_time", "og:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dcterms.issued", "dc.date.issued", "dcterms.created", "pubdate", "publishdate", "publish_date", "dc.date"),
    "date",
)
_MARKED_DATE = "[itemprop~=datePublished], time[pubdate], time.published, .dt-published"
# In JSON-LD, these keys lead to other works, whose dates are not the page's.
_OTHER_WORKS = ("comment", "review", "reviews", "itemListElement", "citation", "video", "image", "hasPart")
_YEAR_FIRST = re.compile(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)", re.ASCII)
_NAMED_MONTH = re.compile(r"\d\.? [^\W\d]{3,}\.?,? \d{4}|[^\W\d]{3}\.? \d\d?\w*, \d{4}")
_POSTED = re.compile("posted|published", re.IGNORECASE)
_EDITED = re.compile("updated|modified|edited", re.IGNORECASE)
_MOST_TIMES = 20
_MISSING_DATES = ("0001-01-01", "1970-01-01")
"""What programs write when they have no date."""


class Metadata(NamedTuple):
    language: str | None
    description: str | None
    canonical: str | None
    published: str | None
    """As YYYY-MM-DD."""
    noindex: bool
    moves_on: bool
    """A refresh sends the reader to another URL."""


def read(document: Document, url: str, headers: Headers, robot: str) -> Metadata:
    """For a page that is not HTML, pass an empty document. `robot` is the crawl's user agent."""
    named: dict[str, list[str]] = {}
    for meta in document.select("meta[content]"):
        for name in filter(None, map(meta.attr, ("name", "property", "http-equiv"))):
            named.setdefault(name.strip().lower(), []).append(" ".join((meta.attr("content") or "").split()))

    def values(*names: str) -> list[str]:
        return [value for name in names for value in named.get(name, ()) if value]

    root = document.root or Element("html")
    languages = [root.attr("lang"), root.attr("xml:lang"), *values("content-language")]
    tags = [each.strip().replace("_", "-") for each in (*languages, header(headers, "content-language")) if each]
    base = urls.base_of(url, html.declared_base(document))
    canonicals = [(link.attr("href") or "", base) for link in document.select("link[rel~=canonical i][href]")]
    canonicals += [(reference, url) for reference in linked_as("canonical", header(headers, "link") or "")]
    refreshes = map(read_refresh, [*header_values(headers, "refresh"), *_refreshes(document)])
    targets = [urls.normalize(each.reference, base) for each in refreshes if each and each.reference]
    return Metadata(
        language=next(filter(_LANGUAGE_TAG.fullmatch, tags), None),
        description=next(iter(values("description", "og:description", "twitter:description")), None),
        canonical=next(filter(None, (urls.resolve(*each) for each in canonicals)), None),
        published=next(filter(None, map(_day, _stated_dates(document, values(*_DATE_NAMES)))), None),
        noindex=any(directives.header_says("noindex", each, robot) for each in header_values(headers, "x-robots-tag"))
        or any(
            directives.says("noindex", each) for name in named if directives.is_for(robot, name) for each in named[name]
        ),
        moves_on=any(target and target.url != url for target in targets),
    )


def describe(
    found: PageText | None, body: bytes, content_type: str | None, url: str, headers: Headers, robot: str
) -> dict[str, object]:
    """The keys that a JSON Lines record and the view `contents` share. `found` is what `text.read` gave."""
    declared = read(html.parse_live(body if found and found.document else b"", content_type), url, headers, robot)
    plain = found.plain() if found else None
    return {
        "text": plain,
        "language": declared.language or language_of(plain or ""),
        "description": declared.description,
        "canonical": declared.canonical,
        "published": declared.published,
        "noindex": declared.noindex,
    }


def _refreshes(document: Document) -> list[str]:
    return [meta.attr("content") or "" for meta in document.select("meta[http-equiv=refresh i]:not(noscript *)")]


def _stated_dates(document: Document, in_meta_tags: list[str]) -> Iterator[str]:
    """Only what is marked as the date of publication. Any other date may be that of a comment, an edit or an event."""
    yield from in_meta_tags
    things = [*document.json_ld()]
    for thing in things:  # Breadth first, so that the page's own date comes before those of its parts.
        if isinstance(thing, dict):
            if isinstance(stated := thing.get("datePublished"), str):
                yield stated
            things += [value for key, value in thing.items() if key not in _OTHER_WORKS]
        elif isinstance(thing, list):
            things += thing
    marked = document.select(_MARKED_DATE)
    if not marked and len(document.select("article")) == 1:
        marked = list(filter(_is_dateline, document.select("article time[datetime]:not([itemprop])")[:_MOST_TIMES]))
    stated_in_text = {each.attr("datetime") or each.attr("content") or each.text for each in marked}
    if len(stated_in_text) == 1:  # A list of posts has many.
        yield from stated_in_text


def _is_dateline(time: Element) -> bool:
    """Whether an article's date stands in its header or by itself, or is said to be that of its publication."""
    before = time.previous_sibling.text[-40:] if isinstance(time.previous_sibling, Text) else ""
    if _EDITED.search(f"{before} {time.attr('class', '')} {time.text}"):
        return False
    return bool(time.closest("header") or _POSTED.search(before)) or not any(map(str.isalpha, before))


def _day(text: str) -> str | None:
    """The year must come first, or the month be named. A date such as 03/05/2024 could mean two days."""
    if numbers := _YEAR_FIRST.match(text):
        with suppress(ValueError):
            day = date(*map(int, numbers.groups()))
            return None if day.isoformat() in _MISSING_DATES else day.isoformat()
    elif _NAMED_MONTH.search(text := text[:100]) and (found := dates(escape(text))):
        return found.date
    return None
