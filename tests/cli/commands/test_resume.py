import re
import shlex


def test_the_summary_s_advice_works(work, site):
    (work.path / "my folder").mkdir()
    (work.path / "my folder/seeds.dat").write_text(site.hub(8))
    summary = work.run("start", "--dir", "my folder").stderr
    assert "Limits: 100 pages in all, 5 a host." in summary and "It stopped at --max-per-host 5." in summary
    work.run(*shlex.split(re.search(r"To go on: pipecrawl (.*)", summary)[1]))
    assert len(site.paths) == 9
    assert "Nothing to do" in work.run("resume", "--dir", "my folder").stderr


def test_a_new_crawl_leaves_an_unfinished_one_resumable(work, site):
    site.routes["/"] = lambda hit: (work.path / ".pipecrawl.stop").touch() or site.routes["/hub"]
    site.page("/hub", site.page("/a"))
    work.run("start", site / "", "--delay", 2, expect=143)
    assert "pipecrawl resume --crawl 1" in work.run("start", site.page("/other")).stderr
    work.run("resume", "--crawl", 1, "--delay", 0)
    assert work.query("SELECT id, status, pages FROM crawls") == [(1, "finished", 2), (2, "finished", 1)]
