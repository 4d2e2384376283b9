import pytest

from pipecrawl.reports import explore
from pipecrawl.ui import backend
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


def test_long_lists_come_in_pages_that_leave_nothing_out(visitor, sketch, monkeypatch):
    leaves = [f"/{n:03}" for n in range(205)]
    sketch.crawl({"/": leaves})
    assert len(paths(visitor.get("/urls"))) == 100
    assert every_page(visitor, "/urls") == ["/", *leaves]
    assert every_page(visitor, f"/url?url={HOME}/") == leaves
    assert every_page(visitor, "/broken") == leaves
    monkeypatch.setattr(explore, "_IDS_A_QUERY", 70)
    monkeypatch.setattr(backend, "_ANSWER_SECONDS", 0)
    assert "No match so far" in visitor.get("/urls", q="/20").text
    assert every_page(visitor, "/urls?q=/20") == leaves[200:]
