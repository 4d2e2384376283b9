from tests.ui.visitor import texts


def test_watch_counts_states_and_knows_a_killed_crawl(visitor, sketch):
    sketch.crawl({"/": ["/a", "/b", "/c"], "/a": [], "/b": "queued"}, status="running")
    page = visitor.get("/watch")
    assert texts(page, "h1") == ["Crawl 1 interrupted"]
    assert texts(page, "#states li") == ["crawled2", "failed1", "not crawled yet1"]
    assert page.select_one("polyline")["points"].endswith("100.00,0.00")
