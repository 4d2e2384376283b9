import pytest

import pipecrawl
from tests.support.sketch import Sketch, To, short


def tree(path, **options):
    return [short(line) for line in pipecrawl.open(path).report(**options)]


@pytest.mark.parametrize("shuffle", range(4))
def test_each_url_stands_where_a_breadth_first_walk_meets_it_whatever_the_ids(tmp_path, shuffle):
    web = {"/": ["/b", "/a", "/2"], "/b": ["/deep", "/a"], "/deep": ["/x"], "/a": ["/x", "/deep"], "/x": [], "/2": []}
    Sketch(tmp_path).crawl(web, seeds=["/", "/2"], shuffle=shuffle)
    assert tree(tmp_path) == ["/", "  /b", "    /deep", "  /a", "    /x", "/2"]


def test_a_chain_is_one_line_and_its_links_stand_once(tmp_path):
    web = {"/": ["/a", "/new", "/b", "/c"], "/a": To("/mid"), "/mid": To("/new"), "/b": To("/mid"), "/new": ["/leaf"]}
    Sketch(tmp_path).crawl(web | {"/c": To("/secret"), "/secret": "robots"})
    assert tree(tmp_path) == [
        "/",
        "  /a -> /mid -> /new",
        "    (ERROR WHILE READING) /leaf",
        "  /b -> /mid -> /new",
        "  (ROBOTS EXCLUSION) /c -> /secret",
    ]


@pytest.mark.parametrize("closer", ["/a", "/b"])
def test_a_loop_is_an_error_whichever_member_closed_it(tmp_path, closer):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": ["/a", "/b"], "/a": To("/b"), "/b": To("/a")})
    sketch.execute("UPDATE visit SET state = 'failed' WHERE url_id = ?", sketch.ids[closer])
    assert tree(tmp_path) == ["/", "  (ERROR WHILE READING) /a -> /b -> /a"]


def test_all_links_marks_repeats_and_assets_stay_out(tmp_path):
    links = ["/a", ("/a", "frame", ""), ("/logo.png", "asset", ""), ("/a", "asset", "")]
    Sketch(tmp_path).crawl({"/": links, "/a": ["/"]})
    assert tree(tmp_path) == ["/", "  /a"]
    assert tree(tmp_path, all_links=True) == ["/", "  /a", "    (SEEN ELSEWHERE) /"]


def test_limits_are_derived_and_the_host_limit_comes_first(tmp_path):
    sketch, other = Sketch(tmp_path), "http://other.example/"
    sketch.crawl({"/": ["/a", other], "/a": "queued", other: "queued"})
    assert tree(tmp_path)[1:] == ["  (NOT CRAWLED YET) /a", f"  (NOT CRAWLED YET) {other}"]
    sketch.execute("UPDATE crawl SET max_pages = 1")
    sketch.execute("UPDATE crawl_host SET page_limit = 1")
    assert tree(tmp_path)[1:] == ["  (LINKS PER DOMAIN REACHED) /a", f"  (TOTAL LINKS LIMIT REACHED) {other}"]


def test_a_tree_deeper_than_pythons_stack(tmp_path):
    Sketch(tmp_path).crawl({f"/{n}": [f"/{n + 1}"] for n in range(1100)}, seeds=["/0"])
    assert tree(tmp_path)[-1] == "  " * 1100 + "(ERROR WHILE READING) /1100"
