import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.analysis.pagerank import pagerank
from tests.support.corpus import doc
from tests.support.scripted import moved, short
from tests.support.sites import PNG, to


def ranks(corpus):
    return {short(row["url"]): (row["pagerank"], row["inlinks"]) for row in corpus.opened.rank()}


@given(st.integers(1, 8).flatmap(lambda n: st.lists(st.sets(st.integers(0, n - 1)), min_size=n, max_size=n)))
def test_the_ranks_solve_the_equation(targets):
    pages = range(len(targets))
    found = pagerank([[source for source in pages if page in targets[source]] for page in pages])
    leads = [each or pages for each in targets]
    for page in pages:
        received = sum(found[source] / len(leads[source]) for source in pages if page in leads[source])
        assert found[page] == pytest.approx(0.15 / len(pages) + 0.85 * received, abs=1e-9)
    assert sum(found) == pytest.approx(1)


def test_two_pages_and_one_link(corpus):
    corpus.crawl({"/a": to("/b"), "/b": ""})
    assert list(ranks(corpus).items()) == [("/b", (pytest.approx(37 / 57), 1)), ("/a", (pytest.approx(20 / 57), 0))]
    assert len(list(corpus.opened.rank(1))) == 1


@pytest.mark.parametrize(
    ("page", "counts"),
    [
        (doc(to("/b", "/b#again", "/old", "/a", "/back", "/gone", "/loop")), True),
        (doc(to("/older")), True),
        (doc('<iframe src="/b"></iframe>'), True),
        (doc('<a rel="nofollow" href="/b">x</a>' + to("/b")), True),
        (doc('<a rel="nofollowers" href="/b">x</a>'), True),
        (doc(to("/b"), head='<meta name="otherbot" content="nofollow">'), True),
        (doc('<a rel="ugc,NoFollow" href="/b">x</a>'), False),
        (doc(to("/b"), head='<meta name="robots" content="nofollow">'), False),
        (doc(to("/b"), headers={"X-Robots-Tag": "none"}), False),
        (doc('<img src="/b">'), False),
    ],
)
def test_which_links_count(corpus, page, counts):
    moves = {"/old": moved("/b"), "/older": moved("/old"), "/back": moved("/a"), "/loop": moved("/loop")}
    corpus.crawl({"/a": page, "/b": PNG} | moves, check_links=True)
    assert ranks(corpus)["/b"] == (pytest.approx(37 / 57 if counts else 0.5), counts)


def test_a_crawl_without_pages(corpus):
    assert ranks(corpus.crawl({"/": 404})) == {} and corpus.found("x") == corpus.groups() == []
