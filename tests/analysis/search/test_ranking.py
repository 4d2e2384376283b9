import pytest

from pipecrawl.store.index import matching
from tests.support.corpus import doc, words
from tests.support.scripted import Answer, moved
from tests.support.sites import file

OTHERS = {f"/other{number}": words(f"other{number}x", 30) for number in range(8)}


def test_a_title_beats_a_heading_which_beats_the_text(corpus):
    pages = {"/text": "<p>About tea", "/heading": "<h2>About tea</h2>x", "/title": doc("y", "About tea")}
    assert corpus.crawl(pages | OTHERS).found("tea") == ["/title", "/heading", "/text"]
    assert corpus.found("tea", limit=1) == ["/title"]


def test_a_long_page_that_defines_a_name_beats_short_ones_that_use_it(corpus):
    reference = f"<p>{words('w', 3000)}<dl><dt id=os.path.join>os.path.join(a, b)<dd>Joins.</dl>"
    pages = {"/use": "Call os.path.join, and os.path.join again.", "/reference": reference}
    assert corpus.crawl(pages | OTHERS).found("os.path.join") == corpus.found("join") == ["/reference", "/use"]


def test_a_list_of_links_ranks_low_by_its_text_and_high_by_its_title(corpus):
    index = "".join(f'<li><a href="/other1#{at}">brewing notes {at}</a>' for at in range(9))
    pages = {"/index": doc(index, "Catalogue"), "/prose": f"Brewing, from the catalogue. {words('w', 40)}"}
    found = corpus.crawl(pages | OTHERS).found("brewing")
    assert found.index("/prose") < found.index("/index") and corpus.found("catalogue")[0] == "/index"


def test_the_text_of_every_link_finds_its_target(corpus):
    links = '<a href="/a">first</a> <a href="/a#x">second</a> <a href="/old">third</a> <a href="/stub">fourth</a>'
    stub = doc("Moved here", head='<meta http-equiv="refresh" content="0; url=/old">')
    corpus.crawl(
        {
            "/": doc("Home", around=f'<nav>{links}<a href="/a.pdf"><img alt="leaflet" src="i"></a></nav>'),
            "/a": doc("Target", around='<nav><a href="/a">myself</a></nav>'),
            "/old": moved("/a"),
            "/stub": stub,
            "/a.pdf": file("application/pdf", "%PDF secret"),
            "/a.txt": file("text/plain", "A plain note"),
        }
    )
    assert [corpus.found(word) for word in ("first", "second", "third", "fourth")] == [["/a"]] * 4
    assert corpus.found("leaflet") == ["/a.pdf"] and corpus.found("note") == ["/a.txt"]
    assert not any(map(corpus.found, ('"first second"', '"second third"', "myself", "secret", "moved")))


@pytest.mark.parametrize(
    "link",
    [
        "<a href=/t><svg><title>Icon</title></svg>rye</a>",
        "<a href=/t><span>rye</span><span>2024</span></a>",
        "<a href=/t><img alt=rye src=i> Home</a>",
        "<a href=/t><b>r</b>ye</a>",
        f"<a href=/t>dark{' ' * 300}rye</a>",
        "<map><area href=/t alt=rye></map>",
    ],
)
def test_the_words_of_a_link_stay_apart(corpus, link):
    assert corpus.crawl({"/": doc("Home", around=f"<nav>{link}</nav>"), "/t": "Target"}).found("rye") == ["/t"]


def test_search_and_duplicates_agree_at_the_threshold(corpus):
    pages = {}
    for number in range(12):
        text = f"tea{number % 2} {words(f'p{number}x', 203)}"
        pages |= {f"/{number}": text, f"/{number}-longer": f"{text} {words('more', 24 if number % 2 else 21)}"}
    assert (len(corpus.crawl(pages).found("tea0", limit=99)), len(corpus.found("tea1", limit=99))) == (6, 12)


def test_the_page_to_keep_is_found_below_its_many_copies(corpus):
    text = f"tea {words('w', 300)}"
    corpus.crawl({f"/copy{number}": f"{text} {number}" for number in range(50)} | {"/a": f"{text} and some more"})
    assert corpus.found("tea", limit=1) == ["/a"]


def test_more_links_break_a_tie(corpus):
    pages = {"/a": "tea one", "/b": "tea two", "/c": doc("x", around='<nav><a href="/b"></a></nav>')}
    assert corpus.crawl(pages).found("tea") == ["/b", "/a"]


def test_duplicates_do_not_crowd_the_results(corpus):
    text = f"tea tea {words('w', 300)}"
    copies = {f"/copy{number}": f"{text} {number % 7}" for number in range(60)}
    canonical = doc(text, head='<link rel="canonical" href="/the-original">')
    pages = copies | {
        "/the-original": canonical,
        "/else": f"tea {words('v', 300)}",
        "/half": f"{text} {words('v', 200)}",
    }
    assert sorted(corpus.crawl(pages).found("tea")) == ["/else", "/half", "/the-original"]


@pytest.mark.parametrize("query", ["tea", "green tea", "tea -page3"])
def test_of_too_many_matches_the_named_and_the_most_linked_are_scored(corpus, monkeypatch, query):
    pages = {f"/{number}": f"green tea page{number}" for number in range(90)}
    links = "".join(f'<a href="/{number}"></a>' for number in range(50))
    pages |= {"/z": Answer(links), "/1-named": doc("green tea", "Green tea"), "/7": "green tea, green tea"}
    exact = corpus.crawl(pages).found(query, limit=2)
    monkeypatch.setattr(matching, "MOST_SCORED", 60)
    assert corpus.found(query, limit=2) == exact == ["/1-named", "/7"]
    assert len(corpus.found(query, limit=200)) >= 90
