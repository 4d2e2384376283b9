import json
import os
import sys

import pytest
from click.testing import CliRunner

from pipecrawl.cli import reading
from pipecrawl.store import cache
from tests.support.sketch import HOME, Sketch


@pytest.fixture
def run(tmp_path):
    hosts = {f"http://h{n}.example/": "queued" if n < 25 else "not_allowed" for n in range(30)}
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": ["/a"], "/a": []})
    sketch.crawl({"/": list(hosts), **hosts}, status="interrupted")

    def run(name, *arguments, expect=0):
        [command] = [command for command in reading.COMMANDS if command.name == name]
        result = CliRunner().invoke(command, [*arguments, "--dir", str(tmp_path)], catch_exceptions=False)
        assert result.exit_code == expect, result.output
        return result

    return run


def test_report_merges_every_page_into_urls_dat(run, tmp_path):
    assert run("report", "--crawl", "1").stdout == f"{HOME}/\n  {HOME}/a\n"
    assert (tmp_path / "cache/urls.dat").read_text().split() == [f"{HOME}/", f"{HOME}/a"]


def test_a_folder_that_cannot_be_written_still_gets_its_tree(run, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(cache, "merge_url_list", refuse)
    result = run("report")
    assert result.stdout.startswith(HOME) and "Permission denied" in result.stderr


def test_status_lists_many_hosts_only_on_request(run):
    result = run("status")
    assert result.stdout.count(".example") == 20
    assert "6 more hosts" in result.stdout and "5 outside hosts" in result.stdout
    assert "pipecrawl resume --dir " in result.stderr
    assert run("status", "--all").stdout.count(".example") == 31
    assert len(json.loads(run("status", "--format", "json").stdout)) == 31


def test_sql_without_a_query_lists_the_views(run):
    assert "redirects  crawl_id, source, target, http_status\n" in run("sql").stdout


def test_diff_prints_rows_and_sums_them_up_on_stderr(run):
    result = run("diff", "1", "2", "--format", "csv")
    assert (result.stdout, result.stderr) == (f"url,change\n{HOME}/a,unknown\n", "1 unknown.\n")


@pytest.mark.parametrize(
    "arguments", ["diff 1", "diff 1 2 --crawl 2", "forget", "forget 1 --keep 1", "forget --keep -1", "export"]
)
def test_wrong_usage(run, arguments):
    assert run(*arguments.split(), expect=2).stdout == ""


@pytest.mark.parametrize("arguments", ["report", "status", "sql", "why a.example", "broken", "diff", "forget 1"])
def test_an_empty_folder_names_start_and_stays_empty(work, arguments):
    assert "pipecrawl start" in work.run(*arguments.split(), expect=2).stderr
    assert list(work.path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_warc_is_not_written_to_a_terminal(run, work):
    ours, theirs = os.openpty()
    try:
        assert "binary" in work.run("export", "--format", "warc", stdout=theirs, expect=2).stderr
    finally:
        os.close(ours)
        os.close(theirs)
