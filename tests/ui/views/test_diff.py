from tests.support.sketch import Doc
from tests.ui.visitor import paths, texts


def test_diff_between_chosen_crawls(visitor, sketch):
    sketch.crawl({"/": ["/a"], "/a": []})
    sketch.crawl({"/": ["/a", "/b"], "/a": Doc(body=b"new"), "/b": []})
    sketch.crawl({"/": ["/a", "/b"], "/a": Doc(body=b"new"), "/b": []})
    assert "No changes" in visitor.get("/diff").text
    for page in (visitor.get("/diff", old=1), visitor.get("/diff", crawl=2)):
        assert (paths(page), texts(page, "td .badge")) == (["/a", "/b"], ["changed", "added"])
    assert paths(visitor.get("/diff", old=1, change="added")) == ["/b"]
