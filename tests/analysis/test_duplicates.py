import random

import pytest

from pipecrawl import InputError
from pipecrawl.extract import shingles
from tests.support.corpus import doc, words
from tests.support.scripted import Answer, moved
from tests.support.sites import file

TEXT = words("w", 204)
MENU = f"<nav>{words('menu', 150)}</nav>"
LINKS = " ".join(f'<a href="/a#{number}">{words(f"to{number}x", 2)}</a>' for number in range(150))


def canonical(target):
    return doc(TEXT, head=f'<link rel="canonical" href="{target}">')


def test_only_the_main_content_is_compared_and_the_similarity_is_exact(corpus):
    menu = f"<nav>{words('menu', 900)}</nav>"
    pages = {"/a": doc(TEXT, around=menu), "/a?print": f"{TEXT.upper()}, {words('x', 20)}", "/aa": TEXT}
    corpus.crawl(
        pages | {"/b": doc("Oat", around=menu), "/c": doc("Rye", around=menu), "/d": f"{TEXT} {words('y', 25)}"}
    )
    assert [(row["group"], row["similarity"]) for row in corpus.opened.duplicates()] == [(1, 1), (1, 1), (1, 0.9091)]
    assert corpus.groups() == [["/a", "/aa", "/a?print"]]
    assert corpus.groups(1) == [["/a", "/aa"]] and corpus.groups(0.85) == [["/a", "/d", "/aa", "/a?print"]]


@pytest.mark.parametrize(
    ("pages", "keeper"),
    [
        ({"/b": TEXT, "/a": TEXT, "/long": TEXT}, "/a"),
        ({"/a": canonical("/long"), "/b": TEXT, "/long": TEXT}, "/long"),
        ({"/a": canonical("/old"), "/old": moved("/long"), "/long": TEXT}, "/long"),
        ({"/a": TEXT, "/long": canonical("/long")}, "/long"),
        ({"/a": canonical("/a"), "/long": canonical("/long")}, "/a"),
        ({"/a": canonical("/long"), "/long": canonical("/a")}, "/a"),
        ({"/a": canonical("http://else.test/"), "/long": TEXT}, "/a"),
    ],
)
def test_the_first_row_is_the_canonical_page_or_the_shortest_url(corpus, pages, keeper):
    [group] = corpus.crawl(pages).groups()
    assert group[0] == keeper


def test_a_near_copy_is_never_shown_as_the_same(corpus):
    corpus.crawl({"/a": words("w", 30_000), "/b": words("w", 30_001)})
    assert [row["similarity"] for row in corpus.opened.duplicates()] == [1, 0.9999]


def test_a_chain_of_small_changes_does_not_join_its_ends(corpus):
    corpus.crawl({f"/{step}": words("w", 204, start=8 * step) for step in range(4)})
    assert corpus.groups() == [["/0", "/1"], ["/2", "/3"]]


@pytest.mark.parametrize(
    ("first", "second", "are_duplicates"),
    [
        ("Closed today.", "Closed today.", True),
        ("", "", False),
        ("Photo <img src=/a.png>", "Photo <img src=/a.png>", True),
        ("Photo <img src=/a.png>", "Photo <img src=/b.png>", False),
        (f"{TEXT}<img src=/a.png>", f"{TEXT}<img src=/b.png>", True),
        (*[Answer('<div id="root">Loading...</div><script src="/app.js"></script>')] * 2, False),
        (*[doc("Moved", head='<meta http-equiv="refresh" content="0; url=/else">')] * 2, False),
        (*[doc(TEXT, head='<meta http-equiv="refresh" content="0; url=/else">')] * 2, True),
        ("Photo <img src=/wait.png data-lazy-src=/a.png>", "Photo <img src=/wait.png data-lazy-src=/b.png>", False),
        ("Photo <img srcset='/a.png 2x'>", "Photo <img srcset='/b.png 2x'>", False),
        (doc("<img src=/a.png alt=A>", around=MENU), doc("<img src=/b.png alt=B>", around=MENU), False),
        (*[doc("", around=MENU)] * 2, False),
        (*[Answer(f'{MENU}<div id="root"></div><script src="/app.js"></script>')] * 2, False),
        (Answer(f"<div>{LINKS}</div><p>A dark rye loaf"), Answer(f"<div>{LINKS}</div><p>Six oat rolls"), False),
        (Answer(f"{LINKS}<p>All our bread, page 1"), Answer(f"{LINKS}<p>All our bread, page one"), True),
        (LINKS, LINKS, True),
        (file("application/pdf", "%PDF 1"), file("application/pdf", "%PDF 1"), True),
        (file("application/pdf", "%PDF 1"), file("application/pdf", "%PDF 2"), False),
        (file("text/plain", TEXT), TEXT, True),
    ],
)
def test_pages_with_little_or_no_text(corpus, first, second, are_duplicates):
    assert corpus.crawl({"/a": first, "/b": second}).groups() == [["/a", "/b"]] * are_duplicates


def test_planted_copies_are_found_without_comparing_all_pairs(corpus, monkeypatch):
    rng, pages = random.Random(1), {}
    for number in range(100):
        text = (words("template", 100) + " " + words(f"p{number}x", 200)).split()
        pages[f"/{number}"] = " ".join(text)
        text[rng.randrange(len(text))] = "edited"
        pages[f"/{number}-copy"] = " ".join(text)
    real, compared = shingles.estimate, []
    monkeypatch.setattr(shingles, "estimate", lambda *pair: compared.append(1) or real(*pair))
    assert sorted(corpus.crawl(pages).groups()) == sorted([f"/{number}", f"/{number}-copy"] for number in range(100))
    assert len(compared) < 200


@pytest.mark.parametrize("similarity", [0, -1, 90, float("nan"), "0.9", None])
def test_a_wrong_similarity_is_refused(corpus, similarity):
    with pytest.raises(InputError, match="above 0 and at most 1"):
        corpus.crawl({"/": ""}).opened.duplicates(similarity)
