import json

import pytest
from click.testing import CliRunner

from pipecrawl import InputError
from pipecrawl.cli.app import pipecrawl
from pipecrawl.model.text import width_of
from tests.support.corpus import doc, words
from tests.support.scripted import Answer, short


@pytest.fixture
def run(corpus, monkeypatch):
    monkeypatch.chdir(corpus.folder)
    return lambda *arguments: CliRunner().invoke(pipecrawl, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        (["rye", "-old"], ["/b"]),
        (["-http", "rye"], ["/a"]),
        (["-old rye"], ["/b"]),
        (["--dry-run"], ["/b"]),
        (["--limit=1", "rye", "old"], ["/a"]),
        (["--", "--limit"], ["/a"]),
    ],
)
def test_a_word_with_a_dash_is_no_option(corpus, run, arguments, wanted):
    corpus.crawl({"/a": "old rye --limit", "/b": "rye by http --dry-run"})
    assert [short(row["url"]) for row in json.loads(run("search", "--format", "json", *arguments).stdout)] == wanted


def test_mistakes_in_the_options_are_named(corpus, run):
    corpus.crawl({"/": "rye"})
    assert "Did you mean" in run("search", "rye", "--limt", "3").stderr
    assert "requires an argument" in run("search", "rye", "--limit").stderr
    for command in (["search", "rye"], ["rank"]):
        with pytest.raises(InputError, match="--limit must be a whole number from 1 up"):
            run(*command, "--limit", "0")


def test_the_list_fits_a_terminal_and_stays_text(corpus, run):
    corpus.crawl({"/a": doc("rye \x1b[2J" + "面包" * 90, "=" + words("title", 30)), "/b": f"rye {words('w', 90)}"})
    printed = run("search", "rye").stdout
    assert max(map(width_of, printed.splitlines())) < 80 and "\x1b" not in printed and " 2. " in printed
    run("search", "rye", "-o", "hits.csv")
    assert ",'=title0" in (corpus.folder / "hits.csv").read_text(encoding="utf-8-sig")


def test_no_result_is_no_error(corpus, run):
    corpus.crawl({"/": "rye"})
    for command, note in ((["search", "oat"], "No page matches.\n"), (["duplicates"], "No duplicates.\n")):
        done = run(*command, "--format", "json")
        assert (done.exit_code, done.stdout, done.stderr) == (0, "[]\n", note)


@pytest.mark.parametrize("command", [["search", "rye"], ["duplicates"], ["export", "--unique", "--format", "jsonl"]])
def test_pages_that_need_javascript_draw_one_warning(corpus, run, command):
    corpus.crawl({"/": Answer('<div id="root"></div><script src="/app.js"></script>')})
    assert run(*command).stderr.count("--render auto") == 1
