import io
import json
import shutil

import pytest

import pipecrawl
from pipecrawl import PipecrawlError
from pipecrawl.api import answers, comparing, exporting
from pipecrawl.extract.text import MAIN_CONTENT, Selection
from tests.support.sketch import HOME, Doc, Sketch, To, short


def doc(text, day, *links):
    return Doc(links, f"<main><p>{text}</p><p>Same.</p></main><footer>Built on {day}</footer>".encode())


def pdf(body):
    return Doc(body=body, content_type="application/pdf")


@pytest.fixture
def sketch(tmp_path):
    sketch, links = Sketch(tmp_path), ("/rye", "/old", "/a.pdf", "/down", "/moved")
    kept = {"/old": doc("Old", 1), "/a.pdf": pdf(b"1"), "/down": doc("Down", 1), "/moved": doc("Moved", 1)}
    sketch.crawl({"/": doc("Home", 1, *links), "/rye": doc("Dense <b>3</b>", 1), **kept})
    later = {"/new": doc("New", 2), "/a.pdf": pdf(b"2"), "/down": 503, "/moved": To("/new")}
    sketch.crawl({"/": doc("Home", 2, *links, "/new"), "/rye": doc("Dense <b>4</b>", 2), **later})
    return sketch


def changed(sketch, *numbers, **options):
    rows = pipecrawl.open(sketch.path).diff(*numbers, **options)
    return {short(row["url"]) for row in rows if row["change"] == "changed"}


def shown(sketch, path):
    return comparing.changed_lines(sketch.path, HOME + path, None, None, MAIN_CONTENT)


def test_only_a_change_of_content_counts(sketch):
    folder = pipecrawl.open(sketch.path)
    assert list(folder.diff(content=True)) == [row for row in folder.diff() if row["url"] != f"{HOME}/"]
    assert changed(sketch, content=True) == {"/rye", "/a.pdf"}
    assert changed(sketch, drop="b") == {"/a.pdf"}
    assert changed(sketch, select=["footer"]) == {"/", "/rye", "/a.pdf"}


def test_a_selector_that_matches_neither_version_never_passes_for_no_change(sketch):
    _, [warning] = comparing.content_changes(sketch.path, None, None, Selection(["b"]))
    assert "--select matches nothing on 1 page" in warning
    with pytest.raises(PipecrawlError, match="matches nothing on any page"):
        changed(sketch, select=".typo")
    with pytest.raises(PipecrawlError, match="matches nothing in either version"):
        comparing.changed_lines(sketch.path, f"{HOME}/", None, None, Selection(["b"]))


def test_other_line_ends_are_no_change_of_content(sketch):
    for body in (b"a\r\nb", b"a\nb\n"):
        sketch.crawl({"/": Doc(body=body, content_type="text/plain")})
    assert changed(sketch, content=True) == set()


@pytest.mark.parametrize(
    "lose", [lambda path: shutil.rmtree(path / "history"), lambda path: answers.forget_crawls(path, [1])]
)
def test_the_bytes_decide_where_the_old_body_is_gone(sketch, lose):
    lose(sketch.path)
    assert changed(sketch, content=True) == {"/", "/rye", "/a.pdf"}
    assert "bytes decided" in comparing.content_changes(sketch.path, None, None, MAIN_CONTENT).warnings[0]
    with pytest.raises(PipecrawlError, match=r"replaced|forgotten"):
        shown(sketch, "/rye")


def test_a_page_with_the_same_text_that_was_not_read_again_is_unknown(sketch):
    sketch.crawl({"/": 503})
    rows = {short(row["url"]): row["change"] for row in pipecrawl.open(sketch.path).diff(1, 3, content=True)}
    assert (rows["/"], rows["/rye"]) == ("unknown", "changed")


def test_a_page_is_compared_with_its_last_known_text(sketch):
    sketch.crawl({"/": doc("Home", 3, "/down"), "/down": doc("Down", 3)})
    assert changed(sketch) == {"/", "/down"} and changed(sketch, content=True) == set()


def test_the_changed_lines(sketch):
    labels = [f"--- {HOME}/rye (crawl 1)", f"+++ {HOME}/rye (crawl 2)"]
    assert shown(sketch, "/rye#top") == [*labels, "@@ -1,3 +1,3 @@", "-Dense **3**", "+Dense **4**", " ", " Same."]
    assert shown(sketch, "/") == []
    assert "+New" in shown(sketch, "/new") and "-Old" in shown(sketch, "/old") and "-Moved" in shown(sketch, "/moved")


@pytest.mark.parametrize(("path", "cause"), [("/a.pdf", "no text"), ("/down", "did not read"), ("/x", "seen")])
def test_what_cannot_be_shown(sketch, path, cause):
    with pytest.raises(PipecrawlError, match=cause):
        shown(sketch, path)


def test_exporting_the_changes(sketch):
    def exported():
        exporting.export(sketch.path, exporting.Options("jsonl", changed=True), target := io.BytesIO(), print)
        return [short(json.loads(line)["url"]) for line in target.getvalue().splitlines()]

    assert exported() == ["/a.pdf", "/new", "/rye"]
    sketch.crawl({"/": doc("Home", 3)})
    assert exported() == []
