import shutil
from unittest.mock import Mock

from pipecrawl.ui.background import NotReady
from pipecrawl.ui.questions import Questions
from tests.support.sketch import HOME, Doc, To
from tests.ui.visitor import paths, texts


def test_a_url_with_its_story_links_and_source(visitor, sketch):
    for body in (b"old", "<p>caf\xe9".encode("latin-1")):
        doc = Doc(("/gone",), body, "text/html; charset=latin1")
        sketch.crawl({"/": ["/a", "/was", "/image"], "/was": To("/a"), "/a": doc, "/image": Doc(body=b"\0\1")})
    page = visitor.get("/url", url="SITE.example/a#top")
    assert paths(page, ".way .url") == ["/", "/a"]
    assert texts(page, ".history a") == ["Crawl 2", "Crawl 1"]
    assert (paths(page), paths(page, "details .url")) == (["/gone"], ["/was"])
    assert paths(visitor.get("/url", url=f"{HOME}/a", show="in")) == ["/", "/"]
    assert texts(visitor.get("/url", url=f"{HOME}/a", show="source"), ".source") == ["<p>café"]
    assert texts(visitor.get("/url", url=f"{HOME}/a", show="source", crawl=1), ".source") == ["old"]
    shutil.rmtree(sketch.path / "history")
    assert "replaced by a later crawl" in visitor.get("/url", url=f"{HOME}/a", show="source", crawl=1).text
    assert "Not text" in visitor.get("/url", url=f"{HOME}/image", show="source").text


def test_links_in_count_through_chains_and_loops_of_redirects(visitor, sketch):
    web = {"/": ["/a", "/b", "/ping"], "/a": ["/1"], "/b": ["/2"], "/1": To("/2"), "/2": To("/gone")}
    sketch.crawl(web | {"/ping": To("/pong"), "/pong": To("/ping")})
    page = visitor.get("/url", url=f"{HOME}/gone")
    assert (paths(page), paths(page, ".linked")) == (["/a", "/b"], ["/1", "/2"])
    assert paths(visitor.get("/url", url=f"{HOME}/1")) == ["/a"]
    assert paths(visitor.get("/url", url=f"{HOME}/pong")) == ["/"]


def test_a_rendered_page_says_so_and_a_title_keeps_its_flags(visitor, sketch):
    sketch.crawl({"/": Doc(("/slow",), title="The --delay option")})
    sketch.execute("UPDATE visit SET detail = 'timed out after 60 s (--timeout)' WHERE state = 'failed'")
    assert texts(visitor.get("/urls"), "td small") == ["The --delay option", "timed out after 60 s (“Timeout”)"]
    assert texts(visitor.get("/url", url=f"{HOME}/"), "#facts dd")[1::2] == ["not timed", "No"]
    sketch.execute("UPDATE response SET rendered = ?", "0" * 64)
    assert texts(visitor.get("/url", url=f"{HOME}/"), "#facts dd")[3] == "Yes"


def test_without_scripts_a_slow_tab_reloads_an_address_that_has_no_fragment(visitor, sketch, monkeypatch):
    sketch.crawl({"/": []})
    monkeypatch.setattr(Questions, "findings", Mock(side_effect=NotReady("Auditing the pages")))
    page = visitor.client.get(f"/url?show=findings&url={HOME}/").text
    assert 'content="1; url=/url?show=findings&amp;url=http%3A%2F%2Fsite.example%2F"' in page
