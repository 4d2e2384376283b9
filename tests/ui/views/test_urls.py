import pytest

from pipecrawl.reports import explore
from pipecrawl.ui import questions
from tests.support.sketch import HOME
from tests.ui.visitor import every_page, paths


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ({"q": "A_B"}, ["/a_b"]),
        ({"q": "%"}, ["/c%20d"]),
        ({"state": "failed", "q": "a"}, ["/axb"]),
        ({"state": "total_limit"}, ["/c%20d"]),
        ({"state": "queued"}, []),
        ({"host": "Other.example"}, ["http://other.example/"]),
    ],
)
def test_search(visitor, sketch, wanted, found):
    web = {"/a_b": [], "/c%20d": "queued", "http://other.example/": "not_allowed"}
    sketch.crawl({"/": ["/axb", *web], **web}, max_pages=2)
    assert paths(visitor.get("/urls", **wanted)) == found


SPELLED = [
    "/caf%C3%A9/menu",
    "/files/Annual%20Report.pdf",
    "/find?q=Annual+Report",
    "/help/",
    "/help/more",
    "http://xn--bcher-kva.example/",
    "http://other.example:8080/a",
]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        *(({"q": text}, [0]) for text in ("café", "CAFÉ/", "cafe\u0301", "caf%c3%a9", "site.example:80/café")),
        ({"q": "annual report"}, [1, 2]),
        ({"q": "Annual%20Report"}, [1]),
        *(({"q": text}, [3]) for text in ("help/index.html", f"{HOME}/help/#top", "SITE.example/help/index.html#a")),
        ({"q": "help/more?utm_source=x"}, [4]),
        *(({name: text}, [5]) for name in ("q", "host") for text in ("bücher.example", "http://BÜCHER.example:80/")),
        *(({name: "other.example:8080"}, [6]) for name in ("q", "host")),
        *(({"q": text}, []) for text in ("cafè", "#top", "?utm_source=x", "more/index.html")),
        *(({"host": text}, []) for text in ("other.example:80", "site", "no host")),
    ],
)
def test_any_spelling_matches(visitor, sketch, wanted, found):
    sketch.crawl({"/": SPELLED}, strip_param=["utm_*"])
    assert paths(visitor.get("/urls", **wanted)) == [SPELLED[place] for place in found]


def test_a_parameter_matches_with_its_value_decoded(visitor, sketch):
    sketch.crawl({"/": ["/in?next=%2Fa%2Fb", "/in?next=a"]})
    assert paths(visitor.get("/urls", q="next=/a/b")) == ["/in?next=%2Fa%2Fb"]


def test_long_lists_come_in_pages_that_leave_nothing_out(visitor, sketch, monkeypatch):
    leaves = [f"/{n:03}" for n in range(205)]
    sketch.crawl({"/": leaves})
    assert len(paths(visitor.get("/urls"))) == 100
    assert every_page(visitor, "/urls") == ["/", *leaves]
    assert every_page(visitor, f"/url?url={HOME}/") == leaves
    assert every_page(visitor, "/broken") == leaves
    monkeypatch.setattr(explore, "_IDS_A_QUERY", 70)
    monkeypatch.setattr(questions, "_ANSWER_SECONDS", 0)
    assert "No match so far" in visitor.get("/urls", q="/20").text
    assert every_page(visitor, "/urls?q=/20") == leaves[200:]


@pytest.mark.parametrize("typed", [f"{HOME}/#/café", f"{HOME}/#/caf", "#/café/menu#top"])
def test_a_hash_route_is_not_taken_for_a_fragment(visitor, sketch, typed):
    sketch.crawl({"/": ["/#/caf%C3%A9/menu", "/#/tea"]}, render="auto")
    assert paths(visitor.get("/urls", q=typed)) == ["/#/caf%C3%A9/menu"]


def test_a_query_may_be_typed_with_spaces_and_accents(visitor, sketch):
    sketch.crawl({"/": ["/find?q=caf%C3%A9+au+lait"]})
    assert paths(visitor.get("/urls", q="q=café au lait")) == ["/find?q=caf%C3%A9+au+lait"]


def test_the_path_before_a_query_is_not_taken_for_a_host(visitor, sketch):
    sketch.crawl({"/": ["/find?q=caf%C3%A9", "/find?q=tea"]})
    assert paths(visitor.get("/urls", q="find?q=café")) == ["/find?q=caf%C3%A9"]
