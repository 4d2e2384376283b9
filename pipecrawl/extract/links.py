"""Turns a page's elements into links. Both HTML scanners feed `collect`, so they cannot differ in rules."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from pipecrawl.extract import css, directives, embedded
from pipecrawl.extract.embedded import Attributes
from pipecrawl.extract.pointers import linked_as, read_refresh
from pipecrawl.model.parsed import FoundLink, Scan, as_link
from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import Kind
from pipecrawl.model.wording import because
from pipecrawl.web import urls

MAX_LINKS = 200_000
MAX_TEXT = 200
MAX_TITLE = 500
_MOST_SECTIONS = 3

LINK_TAGS = ("a", "area", "frame", "iframe", "meta")

_LINK, _FRAME, _REFRESH, _ASSET = Kind.LINK.value, Kind.FRAME.value, Kind.REFRESH.value, Kind.ASSET.value
BREAKS = frozenset({"br", "p", "div", "li", "dt", "dd", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "figcaption"})
# Anchors can nest, so reading each to its end would take quadratic time.
NODES_PER_TEXT = 100
_URL_PADDING = "".join(map(chr, range(0x21)))
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ud800-\udfff]")
# Cloudflare puts these in pages: a hidden e-mail address, and bait for crawlers.
_NO_LINKS = re.compile(r"/cdn-cgi/(?:l/email-protection(?:[/?]|\Z)|content\?id=)")

Node = TypeVar("Node")


class Written(NamedTuple):
    base: str
    references: dict[str, str]
    """The reference of each link but an asset, without its fragment, and the normalized URL that it leads to."""


class Outline(NamedTuple, Generic[Node]):
    """What a scanner found in a page."""

    encoding: str
    title: str | None
    base: str | None
    elements: Iterable[tuple[str, Node]]
    """The wanted elements in page order, each with its tag name."""
    attribute: Callable[[Node, str], str | None]
    nexts: Iterable[Attributes]
    """The attributes of its `<link rel=next>` elements."""
    contents: Callable[[Node], str | Iterator[tuple[str, str]]]
    """What an element holds: ("", text) for text, and (tag name, alt) for an element.

    If it holds nothing but text, this may give that text as a string.
    """


def collect(
    page: Outline[Node],
    url: str,
    *,
    strip: Sequence[str],
    routes: bool,
    robot: str,
    refresh: str | None,
    link_header: str | None,
    other_assets: Iterable[tuple[str, str]],
    with_repeats: bool = False,
) -> tuple[Scan, Written]:
    """One link for each spelling and kind, in page order, and then those that only `rel=next` or a header gives.

    With them come the references as the page writes them. `other_assets` holds those that are in none of the
    page's `elements`, each with its `rel`.

    `with_repeats` is for `follow`, which must see the "Next" of a list even if a "2" links to the same page. Of
    the links to a page's sections only the first few are read, since an index has thousands.
    """
    base = urls.base_of(url, page.base)
    itself = urls.normalize(url, None, strip)
    targets: dict[str, urls.Target | None] = {}
    written: dict[str, str] = {}
    links: dict[tuple[str, str], FoundLink] = {}
    repeats: dict[FoundLink, None] = {}
    sections: Counter[str] = Counter()
    nofollow, note = False, None
    settled: set[str] = set()
    """References that no further anchor can add anything to. Most anchors are such repeats."""
    folder, attribute_of, contents = urls.folder_of(base), page.attribute, page.contents

    def add(reference: str, kind: str, rel: str, node: Node | None, text: str = "") -> None:
        """The link's text is that of the node, if one is given."""
        nonlocal note
        if "#" in reference and not (routes and kind != _ASSET and urls.route_of(reference)):
            # The "#" stays, as it makes spaces before it part of the URL.
            reference = reference[: reference.find("#") + 1]
        if reference in targets:
            target = targets[reference]
        elif note:
            return
        else:
            if (target := urls.normalize_plain(reference, folder)) is None:
                target = urls.normalize(urls.with_query_in(page.encoding, reference), base, strip, routes)
                if target and itself and target.url == itself.url and reference.strip(_URL_PADDING) in ("", "#"):
                    target = None
            if target and "/cdn-cgi/" in target.url and _NO_LINKS.match(urls.path_of(target.url)):
                target = None
            targets[reference] = target
            if target and kind != _ASSET:
                written[reference] = target.url
        if target is None:
            settled.add(reference)
            return
        url, spelling = target
        known = links.get(key := (spelling, kind))
        if known is None and len(links) >= MAX_LINKS:
            note = because(Reason.TOO_MANY_LINKS, limit=MAX_LINKS)
        elif known is None or not known.text or (known.rel and _is_nofollow(known.rel)):
            label = (known and known.text) or _label(text if node is None else contents(node))
            rel = rel and _tidy_rel(rel)
            if known and (_is_nofollow(rel) or not _is_nofollow(known.rel)) and rel != css.STYLE_SHEET:
                rel = known.rel
            links[key] = as_link((url, spelling, kind, label, rel))
            if label and kind == _LINK and "nofollow" not in rel:
                settled.add(reference)

    def repeat(target: urls.Target | None, text: str, rel: str) -> None:
        if target and (known := links.get((target.spelling, _LINK))) and len(repeats) < MAX_LINKS:
            repeats[known._replace(text=text, rel=rel and _tidy_rel(rel))] = None

    def repeat_anchor(href: str, rel: str, node: Node) -> None:
        reference = href if routes and urls.route_of(href) else href[: href.find("#") + 1] or href
        if reference.endswith("#") and not rel:
            sections[reference] += 1
            if sections[reference] > _MOST_SECTIONS:
                return
        if target := targets.get(reference):
            repeat(target, _label(contents(node)), rel)

    for tag, node in page.elements:
        if tag == "a":
            if (href := attribute_of(node, "href")) is None:
                continue
            count = len(links)
            if routes or (href[: href.find("#") + 1] if "#" in href else href) not in settled:
                add(href, _LINK, attribute_of(node, "rel") or "", node)
            if with_repeats and len(links) == count:
                repeat_anchor(href, attribute_of(node, "rel") or "", node)
            continue
        attribute = partial(attribute_of, node)
        if tag == "area":
            if (href := attribute("href")) is not None:
                add(href, _LINK, attribute("rel") or "", None, attribute("alt") or "")
        elif tag == "meta" and directives.is_for(robot, attribute("name")):
            nofollow = nofollow or directives.says("nofollow", attribute("content") or "")
        else:
            for reference, kind in references_of(tag, attribute):
                if reference and reference.strip(_URL_PADDING):
                    add(reference, kind, attribute("rel") or "", None, attribute("alt") or attribute("title") or "")

    for reference, rel in other_assets:
        add(reference, _ASSET, rel, None)
    # A header's references are not subject to the page's base.
    if refresh and (told := read_refresh(refresh)) and told.reference and (to := urls.join(told.reference, url)):
        add(to, _REFRESH, "", None)
    nexts = [(attribute("href") or "", attribute("title") or "") for attribute in page.nexts]
    nexts += [(urls.join(reference, url) or "", "") for reference in linked_as("next", link_header or "")]
    # Most often an anchor has the very same reference.
    if nexts := [each for each in nexts if each[0].strip(_URL_PADDING) and (with_repeats or each[0] not in settled)]:
        linked = {link.url for link in links.values() if link.kind == _LINK} | {itself and itself.url}
        for href, title in nexts:
            target = urls.normalize(urls.with_query_in(page.encoding, href), base, strip, routes)
            if target and target.url not in linked:
                linked.add(target.url)
                add(href, _LINK, "next", None, title)
            elif with_repeats:
                repeat(target, _tidy(title, MAX_TEXT), "next")
    others = [each for each in repeats if each != links[each.spelling, _LINK]]
    scan = Scan(_tidy(page.title or "", MAX_TITLE) or None, list(links.values()), nofollow, note, repeats=others)
    return scan, Written(base, written)


def references_of(tag: str, attribute: Attributes) -> Iterator[tuple[str | None, str]]:
    """The references of any element but an anchor, with their kinds."""
    if tag in ("frame", "iframe"):
        yield attribute("src"), _FRAME
    elif tag == "meta":
        if (attribute("http-equiv") or "").strip().lower() == "refresh":
            refresh = read_refresh(attribute("content") or "")
            yield refresh.reference if refresh else None, _REFRESH
    else:
        yield from ((reference, _ASSET) for reference in embedded.references(tag, attribute))


def _label(contents: str | Iterator[tuple[str, str]]) -> str:
    """An anchor's text or, if it has none, that of its first described image."""
    if isinstance(contents, str):
        return _tidy(contents, MAX_TEXT)
    words = alt = ""
    for tag, text in islice(contents, NODES_PER_TEXT):
        if not tag:
            words += text[: 20 * MAX_TEXT]
            if len(words) >= 20 * MAX_TEXT:
                break
        elif tag in BREAKS:
            words += " "
        elif tag == "img":
            alt = alt or _tidy(text, MAX_TEXT)
    return _tidy(words, MAX_TEXT) or alt


def _tidy(text: str, longest: int) -> str:
    text = text[: 20 * longest]
    if not text.isprintable():
        text = _CONTROLS.sub("", text)
    elif "  " not in text:  # The space is the only white space that is printable.
        return text.strip()[:longest].rstrip()
    return " ".join(text.split())[:longest].rstrip()


def _tidy_rel(rel: str) -> str:
    rel = rel.lower()
    short = _tidy(rel, MAX_TEXT)
    return "nofollow" if _is_nofollow(rel) and not _is_nofollow(short) else short


def _is_nofollow(rel: str) -> bool:
    return "nofollow" in rel.split()
