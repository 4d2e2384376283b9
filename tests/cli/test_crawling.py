import re
import shlex

import pytest

from tests.support.server import reply


def test_help_imports_nothing_heavy(work):
    imported = work.run("--help", program=("-X", "importtime", "-m", "pipecrawl")).stderr
    assert "click" in imported and not re.search(r"\b(sqlalchemy|requests|flask|rich|distributed)\b", imported)


def test_the_help_of_a_crawl_has_sections(work):
    text = work.run("start", "--help").stdout
    marks = ["Options:", "--quiet", "--help", "How far:", "--max-pages N", "Which URLs:", "How fast:", "--threads"]
    assert sorted(marks, key=text.index) == marks


def test_the_demo_shows_each_reason(work):
    done = work.run("demo")
    tree = done.stdout
    assert "pipecrawl status --dir pipecrawl-demo" in done.stderr
    assert set(re.findall(r"\((.*?)\)| -> ", tree)) == {
        "",
        "ROBOTS EXCLUSION",
        "ERROR WHILE READING",
        "LINKS PER DOMAIN REACHED",
    }
    assert work.run("report", "--dir", "pipecrawl-demo").stdout == tree


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["start"], "seeds.dat"),
        (["start", "ftp://a.example/"], "ftp"),
        (["start", "127.0.0.1:1", "--max-pages", "lots"], "--max-pages"),
        (["start", "127.0.0.1:1", "--limits", "mine.dat"], "mine.dat"),
        (["start", "127.0.0.1:1", "--ca-file", "ca.pem"], "ca.pem"),
        (["start", "--max-page", "1"], "--max-pages"),
        (["resume"], "pipecrawl start"),
        (["http://127.0.0.1:1/"], "pipecrawl start URL"),
        (["crawl", "127.0.0.1:1"], "pipecrawl start URL"),
        (["--dir", "shop", "status"], "after the command"),
        (["status", "--dir", __file__], "Name the folder"),
        (["sql", "SELECT", "1"], "in quotes"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(work, arguments, words):
    done = work.run(*arguments, expect=2)
    assert words in done.stderr and done.stderr.count("Error:") == 1
    assert (done.stdout, list(work.path.iterdir())) == ("", [])


def test_the_summary_s_advice_works(work, site):
    (work.path / "my folder").mkdir()
    (work.path / "my folder/seeds.dat").write_text(site.hub(8))
    summary = work.run("start", "--dir", "my folder").stderr
    assert "Limits: 100 pages in all, 5 a host." in summary and "It stopped at --max-per-host 5." in summary
    work.run(*shlex.split(re.search(r"To go on: pipecrawl (.*)", summary)[1]))
    assert len(site.paths) == 9
    assert "Nothing to do" in work.run("resume", "--dir", "my folder").stderr


def test_no_page_is_a_failure_whose_cause_stays_text(work, site):
    site.routes["/"] = reply(status=302, headers={"Location": "ftp://\x1b[2J"})
    done = work.run("start", site / "", "--quiet", expect=1)
    assert f"No page from the seed {site / ''}: a redirect to ftp://\\x1b[2J" in done.stderr
    assert "\x1b" not in done.stderr and "Limits" not in done.stderr
    work.run("resume")


def test_a_new_crawl_leaves_an_unfinished_one_resumable(work, site):
    site.routes["/"] = lambda hit: (work.path / ".pipecrawl.stop").touch() or site.routes["/hub"]
    site.page("/hub", site.page("/a"))
    work.run("start", site / "", "--delay", 2, expect=143)
    assert "pipecrawl resume --crawl 1" in work.run("start", site.page("/other")).stderr
    work.run("resume", "--crawl", 1, "--delay", 0)
    assert work.query("SELECT id, status, pages FROM crawls") == [(1, "finished", 2), (2, "finished", 1)]


def test_a_seed_that_an_interrupted_crawl_had_not_reached_is_not_blamed(work, site):
    site.routes["/"] = lambda hit: (work.path / ".pipecrawl.stop").touch() or reply("<p>Home")
    summary = work.run("start", site / "", site.page("/later"), "--delay", 2, expect=143).stderr
    assert "1 not crawled yet" in summary and "No page from" not in summary
