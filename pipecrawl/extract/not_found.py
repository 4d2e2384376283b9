"""Tells a page that says "not found" from a page about that message."""

import re

from turbohtml import Document

from pipecrawl.extract import text, visible

_MOST_PROSE = 400
"""The characters outside links that the main content of an error page may have."""
_LONGEST = 120
_THING = r"(?:page|file|document|article|post|product|url|content)"
_PHRASE = rf"""
    (?:{_THING}\ )?not\ found
  | (?:the|this|that)\ (?:requested\ )?{_THING}(?:\ you\ [a-z ]{{1,20}})?
    \ (?:(?:can\ ?(?:no)?t|could\ ?no?t)\ be\ found|(?:is|was)\ ?no?t\ found|does\ ?no?t\ exist|no\ longer\ exists)
  | we\ (?:can\ ?(?:no)?t|could\ ?no?t)\ find\ (?:the|this|that)\ {_THING}(?:\ you\ [a-z ]{{1,20}})?
  | (?:seite\ )?nicht\ gefunden | page\ (?:introuvable|non\ trouvée) | página\ (?:no|não)\ encontrada
  | pagina\ (?:non\ trovata|niet\ gevonden) | страница\ не\ найдена | ページが見つかりません(?:でした)?
  | 页面(?:未找到|不存在) | 找不到(?:页面|网页)
"""
_LEAD = r"(?:(?:oops|whoops|sorry|error|http|404)\ )*"
_MESSAGE = re.compile(rf"{_LEAD}(?:{_PHRASE})(?:\ (?:error|404))*", re.VERBOSE)
_ANYWHERE = re.compile(_PHRASE, re.VERBOSE)
_BARE_CODE = re.compile(r"(?:error )?404(?: error)?")
_TITLE_PARTS = re.compile(r" [-|/\u2013\u2014\u00b7\u00bb]+ | :: ")


def message_of(document: Document, title: str | None, body: bytes, content_type: str | None, url: str) -> str | None:
    """The title or heading by which the page says so. None unless that is nearly all that it says."""
    headings = document.select("h1")[:3] or document.select("h2, body > p")[:1]
    claims = [*_TITLE_PARTS.split(title or ""), *(" ".join(heading.text[:_LONGEST].split()) for heading in headings)]
    message = next((claim for claim in claims if _MESSAGE.fullmatch(_words(claim))), None)
    code = next((claim for claim in claims if _BARE_CODE.fullmatch(_words(claim))), None)
    if not (message or code):
        return None
    content = text.main_element(body, content_type, url)
    if visible.prose_of(content) > _MOST_PROSE or content.select_one("pre") is not None:
        return None
    # The number alone may be that of a room or a bus.
    return message or (code if _ANYWHERE.search(" ".join(map(_words, content.strings))) else None)


def _words(claim: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub("['\u2019]", "", claim[: 10 * _LONGEST].lower())))
