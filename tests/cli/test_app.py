import re

import pytest


@pytest.mark.parametrize(
    "arguments", ["diff 1", "diff 1 2 --crawl 2", "forget", "forget 1 --keep 1", "forget --keep -1", "export"]
)
def test_wrong_usage(run, arguments):
    assert run(*arguments.split(), expect=2).stdout == ""


@pytest.mark.parametrize("arguments", ["report", "status", "sql", "why a.example", "broken", "diff", "forget 1"])
def test_an_empty_folder_names_start_and_stays_empty(work, arguments):
    assert "pipecrawl start" in work.run(*arguments.split(), expect=2).stderr
    assert list(work.path.iterdir()) == []


def test_help_imports_nothing_heavy(work):
    imported = work.run("--help", program=("-X", "importtime", "-m", "pipecrawl")).stderr
    assert "click" in imported and not re.search(r"\b(sqlalchemy|requests|flask|rich|distributed)\b", imported)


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
