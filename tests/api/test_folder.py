import shutil

import pytest

import pipecrawl
from tests.support.sketch import HOME, Doc, Sketch


@pytest.fixture
def sketch(tmp_path):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": Doc(("/b", "/a"), b"<h1>First</h1>"), "/a": Doc(body=b"PK", content_type="application/zip")})
    return sketch


def test_pages_and_links_are_read_in_silence(sketch, capfd):
    folder = pipecrawl.open(sketch.path)
    home, archive = folder.pages()
    assert (home.url, home.title, home.body, home.is_html) == (f"{HOME}/", "Title", b"<h1>First</h1>", True)
    assert (home.soup.h1.text, home.markdown.strip()) == ("First", "# First")
    assert (archive.is_html, archive.markdown, archive.soup.get_text()) == (False, None, "")
    assert list(folder.links()) == [pipecrawl.Link(home.url, HOME + to, f"to {to}", "", "link") for to in ("/b", "/a")]
    assert capfd.readouterr() == ("", "")


def test_a_folder_follows_the_latest_crawl_and_never_passes_off_a_newer_copy(sketch):
    folder = pipecrawl.open(sketch.path)
    sketch.crawl({"/": Doc(body=b"<h1>Second</h1>")})
    assert [page.soup.h1.text for page in folder.pages()] == ["Second"]
    assert next(folder.pages(1)).markdown == "# First"
    shutil.rmtree(sketch.path / "history")
    with pytest.raises(pipecrawl.PipecrawlError, match="replaced"):
        next(folder.pages(1)).markdown  # noqa: B018


def test_sql_takes_parameters_and_keeps_repeated_columns(sketch):
    folder = pipecrawl.open(sketch.path)
    assert list(folder.sql("SELECT url FROM urls WHERE state = ?", ["failed"])) == [{"url": f"{HOME}/b"}]
    assert list(folder.sql("SELECT :n AS n, 2 AS n", {"n": 1})) == [{"n": 1, "n_2": 2}]


def test_mistakes_raise_at_the_call(sketch, tmp_path):
    folder = pipecrawl.open(sketch.path)
    for method in (folder.pages, folder.links, folder.report, folder.broken):
        with pytest.raises(pipecrawl.InputError, match="no crawl 9"):
            method(9)
    with pytest.raises(pipecrawl.PipecrawlError, match="no such column"):
        folder.sql("SELECT nothing_here FROM urls")
    with pytest.raises(pipecrawl.InputError, match="no crawl"):
        pipecrawl.open(tmp_path / "absent")


def test_a_dropped_iterator_closes_its_connection(sketch):
    folder = pipecrawl.open(sketch.path)
    folder.pages()
    next(folder.sql("SELECT * FROM urls"))
    assert not (sketch.path / "crawl.db-wal").exists()
