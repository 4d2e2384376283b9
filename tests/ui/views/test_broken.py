import pipecrawl
from tests.support.sketch import To
from tests.ui.visitor import texts


def test_broken_agrees_with_the_command(visitor, sketch):
    web = {"/": ["/busy", "/a", "/was"], "/a": ["/gone", "/later"], "/was": To("/gone"), "/busy": 503}
    sketch.crawl(web | {"/later": "queued"}, seeds=("/", "/seed"), max_pages=2)
    page = visitor.get("/broken")
    shown = [
        (texts(row, ".url")[0], texts(row, ".badge")[0], source)
        for row in page.select("tbody tr")
        for source in texts(row, ".url")[1:] or [None]
    ]
    assert shown == [(row["url"], row["verdict"], row["source"]) for row in pipecrawl.open(sketch.path).broken()]
    assert "page limit" in texts(page, "main .notice")[0]


def test_broken_does_not_vouch_for_a_crawl_without_a_page(visitor, sketch):
    sketch.crawl({"/": "robots"})
    assert "no page" in texts(visitor.get("/broken"), "main .notice")[0]


def test_a_hop_limit_is_told_and_a_whole_crawl_has_no_notice(visitor, sketch):
    sketch.crawl({"/": ["/a"], "/a": "hop_limit"}, max_hops=0)
    sketch.crawl({"/": []})
    assert "hop limit left 1 URL" in texts(visitor.get("/broken", crawl=1), "main .notice")[0]
    assert not visitor.get("/broken").select("main .notice")
