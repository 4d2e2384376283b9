"""Reading a crawl's links."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, Text, bindparam, exists, func, select

from pipecrawl.model.states import Kind, Role
from pipecrawl.model.visit import NOFOLLOW, STYLE_SHEET
from pipecrawl.store.database import Database
from pipecrawl.store.redirects import chain_from
from pipecrawl.store.schema import link, url, visit
from pipecrawl.store.sql import one_of, stream
from pipecrawl.store.urls import id_of, text_column, texts_of

ENTRIES_APART = 2**24
"""A sitemap numbers its entries from `(visit.found + 1) * ENTRIES_APART`, so a position tells whose entry it is."""

# Built once, because it runs for each step of the tree's walk. A row for each source is several times faster to read
# than a row for each link.
_GROUPED_BY_SOURCE = (
    select(link.c.source_id, func.json_group_array(link.c.position), func.json_group_array(link.c.target_id))
    .where(link.c.crawl_id == bindparam("crawl_id"), one_of(link.c.source_id, bindparam("sources")))
    .where(link.c.kind != Kind.ASSET)
    .group_by(link.c.source_id)
)

# Text, because it runs for each page that `diff` or `forget` has to remember.
_PAGE_TARGETS = f"""
SELECT json_group_array(target_id) FROM link
WHERE crawl_id = ? AND source_id = ? AND kind NOT IN ('{Kind.ASSET}', '{Kind.SITEMAP}')
"""

# A URL and all that redirects to it. CROSS JOIN makes SQLite start from `way`, whose size it cannot guess.
_WAY = """
WITH RECURSIVE way(url_id) AS (
    SELECT ?
    UNION
    SELECT v.url_id FROM way CROSS JOIN visit v ON v.crawl_id = ? AND v.redirect_id = way.url_id
)"""

# Text, because it runs for each failed URL.
_LEADING_TO = f"""{_WAY}
SELECT s.text, l.text, l.kind, t.text FROM (
    SELECT source_id, target_id, text, kind, position
    FROM way CROSS JOIN link ON crawl_id = ? AND target_id = way.url_id LIMIT ?
) l CROSS JOIN url s ON s.id = l.source_id CROSS JOIN url t ON t.id = l.target_id
ORDER BY s.text, l.text = '', l.position
"""

# Text, because it runs for each URL that an audit finds fault with.
_POINTING_AT = f"""
SELECT s.text, l.text FROM url t CROSS JOIN link l ON l.crawl_id = ? AND l.target_id = t.id
CROSS JOIN url s ON s.id = l.source_id WHERE t.text = ? AND l.kind != '{Kind.SITEMAP}' ORDER BY l.text = ''
"""


class StoredLink(NamedTuple):
    source_id: int
    target_id: int
    text: str
    kind: str


class Referral(NamedTuple):
    source: str
    text: str
    kind: str
    target: str


def of_crawl(db: Database, crawl_id: int) -> Iterator[tuple[str, str, str, str, str]]:
    """The source, target, text, rel and kind of every link, page by page and in page order."""
    source, target = url.alias("source"), url.alias("target")
    query = (
        select(source.c.text, target.c.text, link.c.text, link.c.rel, link.c.kind)
        .join_from(link, source, source.c.id == link.c.source_id)
        .join(target, target.c.id == link.c.target_id)
        .where(link.c.crawl_id == crawl_id)
        .order_by(link.c.source_id, link.c.position)
    )
    return stream(db, query)


def between(db: Database, crawl_id: int, source_id: int, target_id: int) -> StoredLink | None:
    """The first of the links from one URL to another that give the target its best role."""
    query = (
        select(*link.c[StoredLink._fields])
        .where(link.c.crawl_id == crawl_id, link.c.source_id == source_id, link.c.target_id == target_id)
        .order_by(link.c.role, link.c.position)
    )
    row = db.run(query).first()
    return StoredLink(*row) if row else None


def from_url(db: Database, crawl_id: int, url_id: int, offset: int, limit: int) -> tuple[list[StoredLink], int]:
    """Some of a page's links, and how many it has."""
    its_links = (link.c.crawl_id == crawl_id) & (link.c.source_id == url_id)
    return _some(db, its_links, ["position"], offset, limit)


def to_url(db: Database, crawl_id: int, url_id: int, offset: int, limit: int) -> tuple[list[StoredLink], int]:
    """Some of the links to a URL and to all that redirects to it, and how many there are."""
    way = [each for (each,) in db.rows(f"{_WAY} SELECT url_id FROM way", (url_id, crawl_id))]
    its_links = (link.c.crawl_id == crawl_id) & one_of(link.c.target_id, way)
    return _some(db, its_links, ["target_id", "source_id"], offset, limit)


def _some(
    db: Database, wanted: ColumnElement[bool], order: list[str], offset: int, limit: int
) -> tuple[list[StoredLink], int]:
    found = db.run(select(*link.c[StoredLink._fields]).where(wanted).order_by(*order).offset(offset).limit(limit))
    return list(map(StoredLink._make, found)), db.run(select(func.count()).where(wanted)).scalar_one()


def leading_to(db: Database, crawl_id: int, url_id: int, limit: int | None = None) -> list[Referral]:
    """The links to a URL, and to all that redirects to it.

    They are sorted by source, and a source's links that have a text come first.
    """
    return list(map(Referral._make, db.rows(_LEADING_TO, (url_id, crawl_id, crawl_id, -1 if limit is None else limit))))


def texts_to(db: Database, crawl_id: int, target: str, limit: int = 200) -> list[str]:
    """The different texts of some of the links to a URL."""
    referrals = leading_to(db, crawl_id, id_of(db, target) or 0, limit)
    return list(dict.fromkeys(each.text for each in referrals if each.text))


def pointing_at(db: Database, crawl_id: int, targets: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """The target, source and text of the links to these URLs, in the order of `targets`, without sitemap entries."""
    for target in targets:
        yield from ((target, source, text) for source, text in db.rows(_POINTING_AT, (crawl_id, target)))


def assets_of(db: Database, crawl_id: int, source: str) -> list[str]:
    query = select(text_column(link.c.target_id)).where(link.c.crawl_id == crawl_id, link.c.kind == Kind.ASSET)
    return list(db.run(query.where(link.c.source_id == id_of(db, source)).order_by(link.c.position)).scalars())


def style_sheets(db: Database, crawl_id: int) -> list[tuple[str, str]]:
    """Each style sheet, with a page that embeds it, be it through redirects or other style sheets."""
    query = select(visit.c.url_id, visit.c.via_id).filter_by(crawl_id=crawl_id)
    vias = dict(stream(db, query.where(visit.c.marks.bitwise_and(STYLE_SHEET) != 0)))
    embedders = {sheet: chain_from(sheet, vias.get)[-1] for sheet in vias}
    texts = texts_of(db, {*embedders, *embedders.values()})
    return sorted((texts[sheet], texts[page]) for sheet, page in embedders.items())


def only_of_kind(db: Database, crawl_id: int, kind: Kind) -> set[str]:
    """The URLs that have links of this kind, and no ordinary one."""
    other = link.alias("other")
    is_linked = exists().where(
        other.c.crawl_id == crawl_id, other.c.target_id == link.c.target_id, other.c.kind == Kind.LINK
    )
    query = select(text_column(link.c.target_id)).where(link.c.crawl_id == crawl_id, link.c.kind == kind, ~is_linked)
    return set(db.run(query).scalars())


def by_source(db: Database, crawl_id: int, source_ids: list[int]) -> dict[int, Iterator[tuple[int, int]]]:
    """The position and the target id of each link of these sources, in no order. Assets are left out."""
    rows = stream(db, _GROUPED_BY_SOURCE, crawl_id=crawl_id, sources=json.dumps(source_ids))
    return {source: zip(json.loads(positions), json.loads(ids), strict=True) for source, positions, ids in rows}


def targets_of(db: Database, crawl_id: int, source_ids: Iterable[int], limit: int) -> list[int]:
    """The target id of each link from these URLs. Assets are left out."""
    query = select(link.c.target_id).where(one_of(link.c.source_id, source_ids))
    query = query.where(link.c.crawl_id == crawl_id, link.c.kind != Kind.ASSET).limit(limit)
    return [url_id for (url_id,) in stream(db, query)]


def sources_of(db: Database, crawl_id: int, target_ids: Iterable[int], limit: int) -> list[int]:
    """The source id of each link to these URLs. Assets are left out."""
    query = select(link.c.source_id).where(one_of(link.c.target_id, target_ids))
    query = query.where(link.c.crawl_id == crawl_id, link.c.kind != Kind.ASSET).limit(limit)
    return [url_id for (url_id,) in stream(db, query)]


def page_targets(db: Database, crawl_id: int, source_id: int) -> list[int]:
    """The ids of the URLs that a page links to, without its assets and without the entries of a seed's sitemaps."""
    [(targets,)] = db.rows(_PAGE_TARGETS, (crawl_id, source_id))
    return list(json.loads(targets))


def followed(db: Database, crawl_id: int) -> Iterator[tuple[int, list[int]]]:
    """By the id of each page, the ids that it links to. Assets, sitemap entries and nofollow links are left out."""
    source = (visit.c.crawl_id == link.c.crawl_id) & (visit.c.url_id == link.c.source_id)
    page_marks = select(visit.c.marks).where(source).scalar_subquery()
    query = (
        select(link.c.source_id, func.json_group_array(link.c.target_id))
        .where(link.c.crawl_id == crawl_id, link.c.kind.not_in([Kind.ASSET, Kind.SITEMAP]))
        .where(
            link.c.role != Role.NOFOLLOW,
            ~(" " + func.replace(link.c.rel, ",", " ", type_=Text) + " ").contains(" nofollow "),
        )
        .group_by(link.c.source_id)
        .having(page_marks.bitwise_and(NOFOLLOW) == 0)
    )
    return ((source_id, json.loads(targets)) for source_id, targets in stream(db, query))


def sitemap_entries(db: Database, crawl_id: int) -> Iterator[tuple[int, int, int]]:
    """For each entry of a sitemap: the id of the sitemap's seed, the id of the URL, and the sitemap's `visit.found`."""
    query = select(link.c.source_id, link.c.target_id, link.c.position // ENTRIES_APART - 1)
    return stream(db, query.where(link.c.crawl_id == crawl_id, link.c.kind == Kind.SITEMAP))
