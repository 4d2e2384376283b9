"""Full-text search over one crawl."""

from typing import NamedTuple

from pipecrawl.analysis.derived import Indexer, batches
from pipecrawl.analysis.search import ranking, snippets, updating
from pipecrawl.analysis.search.query import Query
from pipecrawl.analysis.search.snippets import Highlighter, Snippet
from pipecrawl.store.crawls import Crawl
from pipecrawl.store.database import Database
from pipecrawl.store.index import fulltext
from pipecrawl.store.index.built import Unread
from pipecrawl.store.index.file import Index
from pipecrawl.web import urls

_PAGES_IN_MEMORY = 20


class Hit(NamedTuple):
    url: str
    title: str | None
    snippet: Snippet
    score: float
    link: str
    """The URL, with the fragment of the section that matched if there is one."""


class Results(NamedTuple):
    hits: list[Hit]
    is_partial: bool
    """No page has all the words, so the hits have only some."""
    unread: list[Unread]


def search(indexer: Indexer, db: Database, crawl: Crawl, query: Query, limit: int) -> Results:
    index, unread = indexer.index, updating.update(indexer, db, crawl).unread
    found, is_partial = ranking.best(index, query.with_all_words(), limit) if query.wanted else [], False
    if not found and (some := query.with_some_words()):
        found = ranking.best(index, some, limit)
        is_partial = bool(found)
    hits = []
    for batch in batches(found, _PAGES_IN_MEMORY):
        texts = [_text(index, each) for each in batch]
        highlighter = Highlighter(query, texts)
        for match, text in zip(batch, texts, strict=True):
            url, (fragment, snippet) = match.entry.url, highlighter.snippet(text)
            # A URL that has a fragment already is a hash route.
            link = urls.join(f"#{fragment}", url) if fragment and "#" not in url else None
            hits.append(Hit(url, match.profile.title, snippet, match.score, link or url))
    return Results(hits, is_partial, unread)


def _text(index: Index, page: ranking.Ranked) -> snippets.Page:
    key = page.entry.key
    return snippets.Page(
        page.profile.title or "", fulltext.required(index, key, "passages"), fulltext.text_of(index, key)
    )
