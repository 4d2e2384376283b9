import shutil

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
    assert paths(visitor.get("/url", url=f"{HOME}/a", show="in")) == ["/"]
    assert texts(visitor.get("/url", url=f"{HOME}/a", show="source"), ".source") == ["<p>café"]
    assert texts(visitor.get("/url", url=f"{HOME}/a", show="source", crawl=1), ".source") == ["old"]
    shutil.rmtree(sketch.path / "history")
    assert "replaced by a later crawl" in visitor.get("/url", url=f"{HOME}/a", show="source", crawl=1).text
    assert "Not text" in visitor.get("/url", url=f"{HOME}/image", show="source").text
