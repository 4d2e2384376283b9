"""The forms that start and resume a crawl."""

import tempfile

import pytest

from tests.support.server import eventually
from tests.ui.visitor import texts


def test_the_form_is_filled_from_the_files(visitor, work):
    (work.path / "seeds.dat").write_text("# Grüße\nhttp://127.0.0.1:9/\n", "utf-16")
    (work.path / "limits.dat").write_text("127.0.0.1 7\n", "utf-8-sig")
    assert texts(visitor.get("/"), "textarea") == ["# Grüße http://127.0.0.1:9/", "127.0.0.1 7"]


def test_saved_options_fill_the_form_and_apply_unless_it_says_otherwise(visitor, work, site):
    saved = f'urls = ["{site.hub(3)}"]\nsame-host = true\nmax-pages = 9\nexclude = "*/0"'
    (work.path / "pipecrawl.toml").write_text(saved)
    page = visitor.get("/")
    assert texts(page, "#seeds") == [site / ""] and page.select("[name=same_host][checked]")
    assert page.select("[name=max_pages][value='9']") and "pipecrawl.toml" in page.text
    visitor.post("/", 303, seeds=site / "")
    eventually(lambda: work.query("SELECT status FROM crawls") == [("finished",)])
    assert len(work.pages) == 3 and work.query("SELECT json_extract(settings, '$.same_host') FROM crawls") == [(0,)]


def test_each_mistake_stands_beside_its_field_and_nothing_is_written(visitor, work):
    typed = {"seeds": "ftp://127.0.0.1/", "limits": "127.0.0.1 -1", "max_pages": "lots", "delay": "<soon>"}
    page = visitor.post("/", 400, **typed, max_hops="3", max_per_host="4", same_host="on")
    assert {field["name"]: field.get("value") or field.text.strip() for field in page.select("[aria-invalid]")} == typed
    assert all(texts(page, f"#{name}-note .mistake") for name in typed)
    assert texts(page, "#max_pages-note .mistake")[0].startswith("This needs a whole number")
    assert texts(page, "[name=max_hops] [selected]") == ["3"]
    assert page.select("[name=same_host][checked]") and page.select("[name=max_per_host][value='4']")
    assert not list(work.path.iterdir())


@pytest.mark.parametrize(
    ("seeds", "limits", "field", "words"),
    [("# none", "", "seeds", "at least one URL"), ("http://127.0.0.1:9/", "127.0.0.2 5", "limits", "No seed's host")],
)
def test_a_start_without_a_usable_seed(visitor, work, seeds, limits, field, words):
    assert words in texts(visitor.post("/", 400, seeds=seeds, limits=limits), f"#{field}-note")[0]
    assert not list(work.path.iterdir())


def test_typed_input_leaves_the_files_alone_and_resume_raises_the_limits(visitor, work, site):
    files = {"seeds.dat": "http://127.0.0.2:9/\n", "limits.dat": "127.0.0.2 1\n"}
    for name, text in files.items():
        (work.path / name).write_text(text)
    visitor.post("/", seeds=site.hub(5), limits="127.0.0.1 2", max_pages="3", max_hops="none")
    visitor.wait_for_the_crawl()
    assert texts(visitor.get("/watch"), "#hosts td") == [
        "127.0.0.1",
        "2 of 2",
        "0",
        "4",
        "reached its limit of 2 pages",
    ]

    form = visitor.get("/resume")
    assert texts(form, "textarea") == ["127.0.0.1 2"] and form.select("[name=max_pages][value='3']")
    assert texts(visitor.post("/resume", 400, max_pages="0"), "#max_pages-note .mistake")
    visitor.post("/resume", limits="127.0.0.1 9", max_pages="5")
    visitor.wait_for_the_crawl()
    assert work.query("SELECT id, pages FROM crawls") == [(1, 5)]
    assert {name: (work.path / name).read_text() for name in files} == files
    assert "Warning" not in work.run("resume").stderr


def test_a_password_is_used_but_kept_nowhere(visitor, work, site, tmp_path_factory, monkeypatch):
    scratch = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    seed = site.hub(1).replace("//", "//me:s3cret@")
    visitor.post("/", seeds=seed, max_pages="1")
    assert not list(scratch.iterdir())
    visitor.wait_for_the_crawl()

    assert "never stored" in texts(visitor.post("/resume", 400, max_pages="2"), "main .notice")[0]
    visitor.post("/resume", max_pages="2", seeds=seed)
    visitor.wait_for_the_crawl()
    assert [bool(hit.headers["Authorization"]) for hit in site.hits if hit.path != "/robots.txt"] == [True, True]
    assert not [path for path in work.path.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


def test_a_second_crawl_is_refused_and_stop_interrupts_the_first(visitor, work, site):
    visitor.post("/", seeds=site.hub(3), delay="60")
    assert "A crawl is running" in visitor.post("/", 400, seeds=site / "").text
    visitor.post("/stop")
    visitor.wait_for_the_crawl()
    page = visitor.get("/watch")
    assert texts(page, "h1") == ["Crawl 1 interrupted"]
    assert texts(page, "#output") == [""]


def test_a_failed_crawl_shows_its_output_until_another_begins(visitor, site, sketch):
    visitor.post("/", seeds=site / "missing")
    output = eventually(lambda: texts(visitor.get("/watch"), "#output .bad"), 90)[0]
    assert site / "missing" in output and "404" in output
    sketch.crawl({"/": []})
    assert texts(visitor.get("/watch"), "#output") == [""]
