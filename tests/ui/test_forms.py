"""The forms that start and resume a crawl."""

import json
import re
import tempfile

import pytest

from pipecrawl.options.settings import options_of
from tests.support.server import eventually
from tests.ui.visitor import texts


def test_the_form_is_filled_from_the_files(visitor, work):
    (work.path / "seeds.dat").write_text("# Grüße\nhttp://127.0.0.1:9/\n", "utf-16")
    (work.path / "limits.dat").write_text("127.0.0.1 7\n", "utf-8-sig")
    assert texts(visitor.get("/"), "#seeds, #limits") == ["# Grüße http://127.0.0.1:9/", "127.0.0.1 7"]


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
    assert texts(form, "#limits") == ["127.0.0.1 2"] and form.select("[name=max_pages][value='3']")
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


def settings(work, crawl=1):
    return json.loads(work.query("SELECT settings FROM crawls WHERE id = ?", crawl)[0][0])


def mistakes(page, field):
    return page.select_one(f"#{field}-note .mistake").text.splitlines()


def test_every_bad_line_is_named_and_the_first_is_no_header(visitor):
    page = visitor.post("/", 400, seeds="not a url\nhttp://127.0.0.1:9/\nftp://x", limits="intranet\n127.0.0.1 x")
    assert [line[:7] for line in mistakes(page, "seeds")] == ["Line 1:", "Line 3:"]
    assert [line[:7] for line in mistakes(page, "limits")] == ["Line 1:", "Line 2:"]


def test_a_header_row_that_came_from_the_file_is_still_one(visitor, work, site):
    (work.path / "seeds.dat").write_text(f"Name,URL\nHome,{site.page('/')}\n", "utf-8-sig")
    (work.path / "limits.dat").write_text("Host;Pages\n127.0.0.1;9\n")
    visitor.send("/", seeds=f"Name,URL\r\nHome,{site / ''}\r\nMore,{site.page('/more')}")
    assert work.pages == {site / "", site / "more"} and settings(work)["_limits_file"] == "limits.dat"


@pytest.mark.parametrize(
    ("path", "command", "own"), [("/", "start", ["again"]), ("/resume", "resume", ["seeds", "strip_param"])]
)
def test_every_option_has_a_field_and_no_text_names_a_flag(visitor, sketch, path, command, own):
    sketch.crawl({"/": []})
    page = visitor.get(path)
    named = {each["name"] for each in page.select("form[data-busy] [name]")}
    assert set(options_of(command)) - named == {"no_limits", "cluster", *own}
    assert "--" not in page.text


def test_more_options_apply_are_kept_by_resume_and_can_be_cleared(visitor, work, site):
    more = {"exclude": "*/0\r\n\r\n*/1\r\n", "html_only": "on", "max_size": "1MB", "parser": "soup", "retries": "0"}
    visitor.send("/", seeds=site.hub(3), **more)
    first = settings(work)
    assert [first[name] for name in more] == [["*/0", "*/1"], True, 2**20, "soup", 0] and len(work.pages) == 2
    visitor.send("/resume")
    visitor.post("/resume", delay="")
    visitor.wait_for_the_crawl()
    assert settings(work) == first
    visitor.send("/resume", exclude="", html_only=None, retries="")
    assert [settings(work)[name] for name in more] == [[], False, 2**20, "soup", 2] and len(work.pages) == 4


@pytest.mark.parametrize(
    ("typed", "field", "words"),
    [
        ({"trust_lastmod": "on"}, "trust_lastmod", "Give “Read sitemaps” too"),
        ({"wait_for": "main"}, "wait_for", "“Run JavaScript”"),
        ({"threads": "0"}, "threads", "from 1 to 1000"),
        ({"ca_file": "absent.pem"}, "ca_file", "“CA file”"),
        ({"ca_file": "~no-such-user/ca.pem"}, "ca_file", "No such file"),
        ({"ca_file": "a\0b"}, "ca_file", "needs a file name"),
        ({"cookies": "id=s3cret"}, "cookies", "“Headers”"),
        ({"cookies": "s3cret"}, "cookies", "“Headers”"),
        ({"limits": "127.0.0.2 5"}, "limits", "Add 127.0.0.1 to it, or give an empty list"),
    ],
)
def test_a_mistake_names_fields_and_opens_its_part_of_the_form(visitor, work, typed, field, words):
    page = visitor.send("/", 400, seeds="http://127.0.0.1:9/", **typed)
    [message] = mistakes(page, field)
    assert words in message and not re.search(r"(?<!\S)--|\.dat|s3cret", message)
    assert bool(page.select("details[open]")) == (field != "limits") and not list(work.path.iterdir())


def test_a_saved_option_that_is_still_ticked_is_not_overruled_in_silence(visitor, work):
    (work.path / "pipecrawl.toml").write_text("sitemaps = true\ntrust-lastmod = true")
    page = visitor.send("/", 400, seeds="http://127.0.0.1:9/", sitemaps=None)
    assert "“Read sitemaps”" in mistakes(page, "trust_lastmod")[0]


def test_saved_secrets_apply_without_being_shown(visitor, work, site, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret")
    (work.path / "pipecrawl.toml").write_text('header = "X-Key: ${TOKEN}"\nhtml-only = true\nthreads = 3')
    assert "X-Key" not in str(visitor.get("/"))
    visitor.send("/", seeds=site.page("/"), html_only=None)
    assert site.hits[-1].headers["X-Key"] == "s3cret"
    assert (settings(work)["html_only"], settings(work)["threads"]) == (False, 3)


def test_repeat_takes_the_seeds_and_settings_and_asks_for_secrets_again(visitor, work, site):
    visitor.send("/", seeds=site.hub(3), limits="127.0.0.1 9", exclude="*/0", header="X-Key: s3cret")
    address = visitor.get("/").find("a", string="Repeat…")["href"]
    assert "Give again: “Headers”" in visitor.send(address, 400).text
    visitor.send(address, header="X-Key: s3cret")
    assert settings(work, 2) == settings(work, 1) and work.query("SELECT pages FROM crawls") == [(3,), (3,)]
    assert not [path for path in work.path.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]


def test_resume_says_what_still_holds_a_crawl(visitor, work, site):
    visitor.send("/", seeds=site.hub(9))
    visitor.send("/resume", limits="127.0.0.1 8")
    page = visitor.get("/watch")
    assert "“Pages a host” is still 5" in texts(page, "#output .warn")[0]
    visitor.send(page.select_one("#output a")["href"])
    assert len(work.pages) == 8

    assert "No seed's host" in mistakes(visitor.send("/resume", 400, limits="127.0.0.2 5"), "limits")[0]
    visitor.send("/resume", limits="127.0.0.1 2", max_pages="3")
    warnings = texts(visitor.get("/watch"), "#output .warn p")
    assert ["8 pages already" in each for each in warnings] == [True, True]
    assert "“Pages in all” set to 80" in visitor.get("/watch").text


def test_each_crawl_has_its_own_typed_limits(visitor, work, site):
    for pages in (1, 2):
        visitor.send("/", seeds=site.hub(3), limits=f"127.0.0.1 {pages}")
    visitor.send("/resume?crawl=1")
    assert not visitor.get("/watch", crawl=1).select("#output .warn")
    assert "Warning" not in work.run("resume", "--crawl", "1").stderr


def test_a_cookies_file_is_looked_for_in_the_working_folder(visitor, work, site, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    (work.path / "jar").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t7\n")
    visitor.send("/", seeds=site.page("/"), cookies="jar")
    assert site.hits[-1].headers["Cookie"] == "id=7"


def test_the_files_are_decoded_as_the_commands_decode_them(visitor, work):
    (work.path / "seeds.dat").write_bytes("# café\n".encode("latin-1") + "http://127.0.0.1:9/café".encode())
    (work.path / "limits.dat").write_bytes(b"PK\3\4\0\0")
    page = visitor.get("/")
    assert texts(page, "#seeds")[0].endswith(":9/café") and texts(page, "#limits") == [""]
    assert texts(page, ".mistake")[0].startswith("limits.dat line 1: this is not text")


def test_repeat_keeps_the_page_limits_that_it_shows(visitor, work, site):
    visitor.send("/", seeds=site.hub(9))
    assert visitor.get("/", again=1).select("[name=max_per_host][value='5']")
    visitor.send("/?again=1", same_host="on")
    assert work.query("SELECT pages FROM crawls") == [(5,), (5,)]


def test_resume_warns_of_a_hop_limit_below_the_pages_held(visitor, site):
    visitor.send("/", seeds=site.hub(1))
    visitor.send("/resume", max_hops="1")
    assert not visitor.get("/watch").select("#output .warn")
    visitor.send("/resume", max_hops="0")
    assert "“Hop limit” is 0, but the crawl has pages at 1 hop" in texts(visitor.get("/watch"), "#output .warn")[0]


def test_a_secret_that_must_be_given_again_is_in_sight_unless_it_is_saved(visitor, work, site):
    (work.path / "pipecrawl.toml").write_text('header = "X-Key: saved"')
    for typed in ("", "X-Key: typed"):
        visitor.send("/", seeds=site.page("/"), header=typed)
        page = visitor.get("/resume")
        assert ("give it again" in "".join(texts(page, "details[open] #header-note"))) == bool(typed)
        assert ("pipecrawl.toml" in page.select_one("#header")["placeholder"]) != bool(typed)
