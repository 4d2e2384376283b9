from pipecrawl.store import cache
from tests.support.sketch import HOME


def test_report_merges_every_page_into_urls_dat(run, tmp_path):
    assert run("report", "--crawl", "1").stdout == f"{HOME}/\n  {HOME}/a\n"
    assert (tmp_path / "cache/urls.dat").read_text().split() == [f"{HOME}/", f"{HOME}/a"]


def test_a_folder_that_cannot_be_written_still_gets_its_tree(run, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(cache, "merge_url_list", refuse)
    result = run("report")
    assert result.stdout.startswith(HOME) and "Permission denied" in result.stderr
