import io
import json
from xml.etree import ElementTree

import pytest

from pipecrawl import InputError
from pipecrawl.api.exporting import Options, Selection, export
from pipecrawl.store.cache import cache_file
from tests.support.corpus import doc, words
from tests.support.scripted import full, moved, short
from tests.support.sites import to

TEXT = words("w", 300)


def exported(corpus, **options):
    export(corpus.folder, Options("jsonl", unique=True, **options), out := io.BytesIO(), print)
    return [short(json.loads(line)["url"]) for line in out.getvalue().splitlines()]


def refreshing(seconds):
    return doc("Moving on", head=f'<meta http-equiv="refresh" content="{seconds}; url=/a">')


def test_unique_keeps_one_of_each_group_and_no_stub(corpus):
    corpus.crawl({"/a": TEXT, "/a2": f"{TEXT} more", "/b": "Else", "/stub": refreshing(0), "/slow": refreshing(600)})
    assert exported(corpus) == ["/a", "/b", "/slow"]


def test_unique_compares_the_selected_text(corpus):
    corpus.crawl({"/a": f"<p>{TEXT}<p class=price>One", "/b": f"<p>{TEXT}<p class=price>Two"})
    assert exported(corpus) == ["/a"] and exported(corpus, selection=Selection([".price"])) == ["/a", "/b"]


def test_the_next_page_stands_in_for_one_that_cannot_be_written(corpus):
    corpus.crawl({"/a": doc(TEXT, head="<meta name=robots content=noindex>"), "/aa": TEXT, "/aaa": TEXT})
    export(corpus.folder, Options("sitemap", unique=True), out := io.BytesIO(), print)
    assert [short(each.text) for each in ElementTree.fromstring(out.getvalue()).iterfind(".//{*}loc")] == ["/aa"]
    (corpus.folder / cache_file(full("/a"))).unlink()
    assert exported(corpus) == ["/aa"]


def test_a_page_that_becomes_a_duplicate_loses_its_file(corpus, tmp_path):
    for second, files in (("Else", ["a.md", "b.md"]), (TEXT, ["a.md"])):
        corpus.crawl({"/a": TEXT, "/b": second})
        export(corpus.folder, Options("markdown", unique=True), tmp_path / "docs", print)
        assert sorted(file.name for file in (tmp_path / "docs").rglob("*.md")) == files
    assert exported(corpus, changed=True) == []


def test_the_graph_of_the_pages_follows_redirects(corpus):
    corpus.crawl({"/a": to("/old", "/gone", "http://else.test/"), "/old": moved("/b"), "/b": to("/a")})
    export(corpus.folder, Options("graphml", crawled_only=True), out := io.BytesIO(), print)
    graph = ElementTree.fromstring(out.getvalue())
    assert sorted(short(node.get("id")) for node in graph.iterfind(".//{*}node")) == ["/a", "/b"]
    edges = [(short(edge.get("source")), short(edge.get("target"))) for edge in graph.iterfind(".//{*}edge")]
    assert sorted(edges) == [("/a", "/b"), ("/b", "/a")]


@pytest.mark.parametrize(("form", "option"), [("mirror", "unique"), ("graphml", "unique"), ("jsonl", "crawled_only")])
def test_an_option_that_does_not_fit_the_format_is_refused(form, option):
    with pytest.raises(InputError, match="goes only with"):
        Options(form, **{option: True})
