import io
import json

import pytest

from pipecrawl import PipecrawlError
from pipecrawl.api import answers, exporting
from tests.support.corpus import doc
from tests.support.scripted import short
from tests.support.sites import PNG, to


def rows(corpus, query, *values):
    return [tuple(row.values()) for row in corpus.opened.sql(query, values)]


def test_contents_has_the_keys_of_the_export(corpus):
    head = "<link rel=canonical href=/x><meta name=description content=Tea><meta name=robots content=noindex>"
    dated = "<meta name=date content=2024-05-06><meta http-equiv=content-language content=de>"
    corpus.crawl({"/a": doc("<h1>Tea</h1><p>Hot.", head=head + dated), "/b": PNG})
    exporting.export(corpus.folder, exporting.Options("jsonl"), out := io.BytesIO(), print)
    records = [json.loads(line) | {"crawl_id": 1} for line in out.getvalue().splitlines()]
    found = list(corpus.opened.sql("SELECT * FROM contents ORDER BY url"))
    assert found == [{key: record[key] for key in found[0]} for record in records] and all(found[0].values())


def test_both_views_span_the_crawls_that_are_left(corpus):
    corpus.crawl({"/a": "one"}).crawl({"/a": f"two {to('/b')}", "/b": "three"})
    query = "SELECT crawl_id, text, round(pagerank, 2) FROM contents JOIN ranks USING (crawl_id, url) ORDER BY 1, url"
    assert rows(corpus, query) == [(1, "one", 1), (2, "two see", 0.35), (2, "three", 0.65)]
    answers.forget_crawls(corpus.folder, keep=1)
    assert rows(corpus, query) == [(2, "two see", 0.35), (2, "three", 0.65)]
    assert rows(corpus, "; SELECT count(*) FROM Contents WHERE text = ?", "three") == [(1,)]
    assert [short(url) for (url,) in rows(corpus, "SELECT url FROM ranks WHERE pagerank > 0.5")] == ["/b"]


def test_only_a_query_that_reads_them_builds_the_index(corpus):
    corpus.crawl({"/contents": "one"})
    assert rows(corpus, "SELECT count(*) FROM pages WHERE url LIKE '%contents'") == [(1,)]
    assert rows(corpus, "WITH ranks(x) AS (SELECT 7) SELECT * FROM ranks") == [(7,)]
    assert len(rows(corpus, "PRAGMA table_info(ranks)")) == 3
    with pytest.raises(PipecrawlError, match="no such column: txt"):
        rows(corpus, "SELECT txt FROM contents")
    assert not (corpus.folder / "index.db").exists()


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM contents",
        "DELETE FROM derived.content WHERE id IN (SELECT crawl_id FROM contents)",
        "INSERT INTO words (words) SELECT 'delete-all' FROM ranks",
        "CREATE TEMP TABLE copy AS SELECT * FROM contents",
        "DROP VIEW ranks",
    ],
)
def test_sql_still_only_reads(corpus, statement):
    corpus.crawl({"/": "rye"}).found("rye")
    with pytest.raises(PipecrawlError, match="Only reading"):
        rows(corpus, statement)
    assert ("rye", "words") in rows(corpus, "SELECT text, name FROM contents, pragma_table_list")
    assert corpus.found("rye") == ["/"]
