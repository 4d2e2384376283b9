import threading

import pipecrawl
from pipecrawl.api import searching
from pipecrawl.ui.views import search
from tests.support.corpus import words
from tests.support.server import eventually
from tests.support.sketch import Doc, short
from tests.ui.visitor import every_page, texts


def test_the_results_are_the_command_s_a_screenful_at_a_time(visitor, sketch, monkeypatch):
    pages = {f"/{n}": Doc(body=f"<p>Rye bread &lt;b&gt; {words(f'w{n}x', n)}".encode()) for n in range(1, 46)}
    sketch.crawl({"/": list(pages), **pages})
    expected = [short(row["link"]) for row in pipecrawl.open(sketch.path).search("rye", 99)]
    assert len(expected) == 45 and every_page(visitor, "/search?q=rye", ".hits small") == expected
    monkeypatch.setattr(search, "MOST_HITS", 40)
    assert every_page(visitor, "/search?q=rye", ".hits small") == expected[:40]
    assert not visitor.get("/search", q="bread").select(".hits b")
    assert texts(visitor.get("/search", q="spelt"), ".nothing h2") == ["No page matches"]


def test_a_long_build_shows_its_progress_and_blocks_no_other_view(visitor, sketch, monkeypatch):
    sketch.crawl({"/": []})
    real, may_end = searching.search, threading.Event()

    def slow(*arguments):
        arguments[-1]("Reading 1 of 9 pages")
        may_end.wait(60)
        return real(*arguments)

    monkeypatch.setattr(searching, "search", slow)
    eventually(lambda: "Reading 1 of 9 pages" in visitor.client.get("/search?q=text").text)
    assert visitor.client.get("/search?q=other").status_code == 202
    assert all(visitor.get(view).h1 for view in ("/watch", "/audit", "/map", "/broken"))
    may_end.set()
    assert texts(visitor.get("/search", q="text"), "mark") == ["text"]


def test_no_match_in_an_incomplete_crawl_says_so(visitor, sketch):
    sketch.crawl({"/": ["/a"], "/a": "queued"}, max_pages=1)
    sketch.crawl({"/": 403})
    assert "page limit" in texts(visitor.get("/search", q="rye", crawl=1), "main .warn")[0]
    assert "no page at all" in texts(visitor.get("/search", q="rye"), "main .warn")[0]
    assert not visitor.get("/search", q="text", crawl=1).select("main .warn")
