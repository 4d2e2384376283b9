from tests.support.server import reply


def test_no_page_is_a_failure_whose_cause_stays_text(work, site):
    site.routes["/"] = reply(status=302, headers={"Location": "ftp://\x1b[2J"})
    done = work.run("start", site / "", "--quiet", expect=1)
    assert f"No page from the seed {site / ''}: a redirect to ftp://\\x1b[2J" in done.stderr
    assert "\x1b" not in done.stderr and "Limits" not in done.stderr
    work.run("resume")


def test_a_seed_that_an_interrupted_crawl_had_not_reached_is_not_blamed(work, site):
    site.routes["/"] = lambda hit: (work.path / ".pipecrawl.stop").touch() or reply("<p>Home")
    summary = work.run("start", site / "", site.page("/later"), "--delay", 2, expect=143).stderr
    assert "1 not crawled yet" in summary and "No page from" not in summary


def test_saved_options_again_and_a_flag_switched_off(work, site):
    site.routes["/a.txt"] = reply("text", type="text/plain")
    (work.path / "pipecrawl.toml").write_text(f"urls = ['{site.hub(1, '/a.txt')}']\nhtml-only = true\nquiet = true")
    said = work.run("start").stderr
    assert said.startswith("Using pipecrawl.toml") and "Limits" not in said and len(work.pages) == 2
    work.run("resume", "--no-html-only")
    assert "Limits" in work.run("start", "--again", "--no-quiet").stderr
    assert work.query("SELECT pages FROM crawls") == [(3,), (3,)]
