import inspect
import io
import shutil

import pytest

import pipecrawl
from pipecrawl.cli.app import COMMANDS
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


def test_there_is_a_method_for_each_command_that_reads_a_folder_with_its_options():
    # Rows need no format, `all` and `fail_on` are about the terminal, and the others are positional.
    for command in (each for each in COMMANDS if each.name not in ("start", "resume", "demo", "ui")):
        names = {each.opts[-1].removeprefix("--").replace("-", "_") for each in command.params}
        names -= {"dir", "all", "fail_on", "numbers", *["crawl"] * (command.name == "diff")}
        names -= set() if command.name in ("export", "audit") else {"format", "output"}
        assert names <= set(inspect.signature(getattr(pipecrawl.Folder, command.name)).parameters), command.name


def test_it_exports_as_the_command_does(sketch, tmp_path, capfd):
    folder, memory = pipecrawl.open(sketch.path), io.BytesIO()
    assert folder.export(tmp_path / "a.csv", field={"h": "h1"})["pages"] == 2
    folder.export(memory, "csv", field="h=h1")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split() == memory.getvalue().decode().split()
    assert f"{HOME}/,Title,First" in memory.getvalue().decode()
    assert [folder.export(tmp_path / "docs", "markdown")["written"] for _ in range(2)] == [1, 0]
    assert capfd.readouterr() == ("", "")


def test_status_show_baselines_and_forget(sketch, tmp_path):
    folder = pipecrawl.open(sketch.path)
    sketch.crawl({"/": Doc(body=b"<h1>Second</h1>")})
    assert [(row["host"], row["pages"]) for row in folder.status()] == [("site.example", 1)]
    assert list(folder.diff(show=f"{HOME}/"))[-2:] == ["-# First", "+# Second"]
    assert list(folder.audit(save_baseline=tmp_path / "known.txt"))
    assert list(folder.audit(baseline=tmp_path / "known.txt")) == []
    assert (folder.forget(keep=1), folder.forget(keep=1), folder.forget(2)) == ([1], [], [2])


@pytest.mark.parametrize(
    "call",
    [
        lambda folder: folder.export(io.BytesIO()),
        lambda folder: folder.export(io.StringIO(), "csv"),
        lambda folder: folder.export("a.jsonl", "xml"),
        lambda folder: folder.export("a.warc.gz", field="a=b"),
        lambda folder: folder.audit(format="html"),
        lambda folder: folder.forget(),
        lambda folder: folder.forget(keep=-1),
        lambda folder: folder.forget([1]),
        lambda folder: folder.forget(1, keep=0),
    ],
)
def test_a_mistake_changes_nothing(sketch, call, monkeypatch):
    monkeypatch.chdir(sketch.path)
    with pytest.raises(pipecrawl.InputError):
        call(folder := pipecrawl.open())
    assert len(list(folder.pages())) == 2 and not list(sketch.path.glob("a.*"))
