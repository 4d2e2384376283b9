import pytest

import pipecrawl
from tests.support.sketch import HOME, Sketch, To, short


@pytest.fixture
def folder(tmp_path):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": ["/d/", "/once"], "/d/": [], "/once": []})
    web = {"/": [("/old", "link", "Red \x1b[31m")], "/old": To("/new"), "/new": ["/d/"], "/d/": "queued"}
    sketch.crawl(web, max_pages=2, strip_param=["utm_*"])
    return pipecrawl.open(tmp_path)


@pytest.mark.parametrize("spelling", ["HTTP://Site.Example:80/d/index.html?utm_x=1#top", " site.example/%64/"])
def test_the_cause_the_way_and_the_past(folder, spelling):
    lines = short(folder.why(spelling)).splitlines()
    assert lines[:2] == [
        "/d/",
        "  Crawl 2: total_limit (over the total limit): the crawl has reached its page limit of 2",
    ]
    assert lines[4:8] == [
        "  /  (seed)",
        r'  /old  (link "Red \x1b[31m")',
        "  /new  (redirect)",
        '  /d/  (link "to /d/")',
    ]
    assert lines[-1].startswith("  Crawl 1: crawled: HTTP 200, text/html, 7 bytes, cache/")


def test_a_redirect_is_followed_to_its_end(folder):
    assert "  -> /new\n     crawled" in short(folder.why(f"{HOME}/old"))


def test_a_url_that_only_another_crawl_saw(folder):
    answer = folder.why(f"{HOME}/once")
    assert "Not seen in crawl 2" in answer and "The way from a seed, in crawl 1" in answer


def test_an_unseen_url_gets_a_suggestion_and_a_non_url_is_wrong_input(folder):
    with pytest.raises(pipecrawl.PipecrawlError, match=f"Did you mean {HOME}/d/ ") as error:
        folder.why("https://www.site.example/d")
    assert error.value.exit_status == 1
    for text in ("ftp://site.example/", "/d/", ""):
        with pytest.raises(pipecrawl.InputError):
            folder.why(text)


def test_it_names_the_spelling_that_was_requested(tmp_path):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": []})
    assert "requested as" not in pipecrawl.open(tmp_path).why(HOME)
    sketch.execute("UPDATE visit SET spellings = ?, turn = 1", f"{HOME}/default.htm {HOME}/index.html")
    assert f"requested as {HOME}/index.html, HTTP 200" in pipecrawl.open(tmp_path).why(HOME)


def test_without_a_scheme_the_chosen_crawls_own_url_comes_first(tmp_path):
    sketch = Sketch(tmp_path)
    sketch.crawl({}, seeds=["https://site.example/"])
    sketch.crawl({"/": []})
    folder = pipecrawl.open(tmp_path)
    assert [folder.why("site.example", crawl).split()[0] for crawl in (1, 2)] == ["https://site.example/", f"{HOME}/"]


@pytest.mark.parametrize(
    ("reason", "status", "detail", "says"),
    [
        ("http_error", 404, "other words", "other words"),
        ("partial_content", 206, "other words", "other words"),
        ("body_too_large", 200, "over 200 bytes", "over 200 bytes, HTTP 200"),
    ],
)
def test_the_reason_decides_whether_the_http_status_is_added(tmp_path, reason, status, detail, says):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": status})
    sketch.execute("UPDATE visit SET reason = ?, detail = ?", reason, detail)
    assert pipecrawl.open(tmp_path).why(HOME).splitlines()[1] == f"  Crawl 1: failed: {says}"
