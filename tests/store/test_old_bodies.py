import pytest

import pipecrawl
from pipecrawl.api import answers
from pipecrawl.store import cache
from pipecrawl.store.writer import CrawlWriter
from tests.support.scripted import Answer, ScriptedWeb, full, page


@pytest.fixture
def web(tmp_path):
    return ScriptedWeb(tmp_path)


def crawl(web, *texts, **options):
    for text in texts:
        web.routes["/"] = page(text=text)
        web.start(**options)


def text_in(web, number):
    return next(pipecrawl.open(web.folder).pages(number)).markdown


def kept(web):
    return answers.history_size(web.folder)[0]


def test_a_first_crawl_and_an_unchanged_one_keep_nothing(web):
    crawl(web, "rye", "rye")
    assert not (web.folder / "history").exists()


@pytest.mark.parametrize(("content_type", "count"), [("text/html", 1), ("text/csv", 1), ("image/png", 0), ("", 0)])
def test_only_html_and_text_are_kept(web, content_type, count):
    for body in ("old", "new"):
        web.routes["/"] = Answer(body, headers={"Content-Type": content_type})
        web.start(refetch=True)
    assert kept(web) == count


def test_a_body_stays_until_the_last_crawl_that_has_it_is_forgotten(web):
    crawl(web, "rye", "rye", "oat", "rye", "spelt")
    (mine := web.folder / "history" / "notes.gz").write_text("not ours")
    assert [text_in(web, number) for number in range(1, 6)] == ["rye", "rye", "oat", "rye", "spelt"]
    for forgotten, left in (([1, 2], 2), ([3], 1), ([4], 0)):
        assert text_in(web, 4) == "rye"
        answers.forget_crawls(web.folder, forgotten)
        assert kept(web) == left
    assert mine.exists()


def test_a_file_named_history_stays_and_stops_no_crawl(web):
    (web.folder / "history").write_text("mine")
    crawl(web, "rye", "oat")
    answers.forget_crawls(web.folder, [1])
    assert (text_in(web, 2), kept(web), (web.folder / "history").read_text()) == ("oat", 0, "mine")


def test_a_copy_that_was_edited_or_damaged_is_never_passed_off(web):
    crawl(web, "rye")
    (web.folder / cache.cache_file(full("/"))).write_text("edited")
    crawl(web, "oat", "spelt")
    [file] = (web.folder / "history").iterdir()
    file.write_bytes(file.read_bytes()[:-9])
    for number in (1, 2):
        with pytest.raises(pipecrawl.PipecrawlError, match="replaced"):
            text_in(web, number)


@pytest.mark.parametrize("moment", ["history", "cache", "commit"])
def test_a_kill_at_any_step_loses_no_old_body(web, monkeypatch, moment):
    def replace(new, old, replace=cache.replace):
        assert f"{moment}/" not in str(old).replace("\\", "/").removeprefix(web.folder.as_posix()), "killed"
        replace(new, old)

    def write(self, rows, write=CrawlWriter.write):
        assert not rows.responses, "killed"
        write(self, rows)

    crawl(web, "rye")
    with monkeypatch.context() as patched, pytest.raises(AssertionError, match="killed"):
        patched.setattr(cache, "replace", replace)
        patched.setattr(CrawlWriter, "write", write)
        crawl(web, "oat")
    assert text_in(web, 1) == "rye"
    answers.forget_crawls(web.folder, keep=2)
    web.resume()
    assert (text_in(web, 1), text_in(web, 2)) == ("rye", "oat")
    assert len(list((web.folder / "history").iterdir())) == 1
