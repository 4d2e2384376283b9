import pytest

from pipecrawl.store import lock
from pipecrawl.ui import runs
from tests.support.server import eventually, reply
from tests.ui.visitor import Visitor, texts


def test_watch_counts_states_and_knows_a_killed_crawl(visitor, sketch):
    sketch.crawl({"/": ["/a", "/b", "/c"], "/a": [], "/b": "queued"}, status="running")
    page = visitor.get("/watch")
    assert texts(page, "h1") == ["Crawl 1 interrupted"]
    assert texts(page, "#states li") == ["crawled2", "failed1", "not crawled yet1"]
    assert page.select_one("polyline")["points"].endswith("100.00,0.00")


def test_watch_shows_the_crawl_that_runs_and_stop_acts_only_on_the_one_that_it_names(visitor, sketch, work):
    sketch.crawl({"/": ["/a"], "/a": "queued"}, status="running")
    sketch.crawl({"/": []})
    with lock.writer_lock(work.path):
        assert texts(visitor.get("/watch"), "h1") == ["Crawl 1 running"]
        assert "Crawl 1 is running" in texts(visitor.get("/watch", crawl=2), "#output")[0]
        visitor.post("/stop?crawl=2")
        assert not lock.take_stop_request(work.path)
        for address in ("/stop?crawl=1", "/stop"):
            visitor.post(address)
            assert lock.take_stop_request(work.path)
    assert texts(visitor.get("/watch"), "h1") == ["Crawl 2 finished"]


def test_warnings_outlive_the_console_and_name_the_form_s_fields(visitor, work, site):
    site.routes["/app"] = reply('<div id="root"></div><script src="/app.js"></script>')
    site.routes["/wall"] = reply("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})
    visitor.send("/", seeds=site.page("/", "/app", "/wall", "/a/a/a/a/a/"), limits="127.0.0.1/docs/ 30")
    output = Visitor(work.path).get("/watch").select_one("#output")
    for words in ("holds for all of 127.0.0.1; “Only these URLs”", "JavaScript", "trap rule", "bot challenge"):
        assert output.text.count(words) >= 1, words
    assert len(output.select("p")) == 4 and "--" not in output.text and "pipecrawl" not in output.text
    suggested = [visitor.get(link["href"]).select("[checked], #render [selected]") for link in output.select("a")]
    assert [[each.get("name") or each.text for each in found] for found in suggested] == [
        ["auto"],
        ["no_trap_rules", "never"],
        ["retry_failed", "never"],
    ]


def test_a_lost_host_is_told_until_the_crawl_runs_again(visitor, work, site):
    site.otherwise = reply(status=503)
    site.robots("")
    visitor.send("/", seeds=site.page("/", *(f"/{n}" for n in range(20))), limits="127.0.0.1 none", patience="1")
    error = eventually(lambda: texts(Visitor(work.path).get("/watch"), "#output .bad"))[0]
    assert "“Patience”" in error and "HTTP 503" in error and error.endswith("To go on: resume it")
    site.otherwise = reply("back")
    work.run("resume")
    assert texts(visitor.get("/watch"), "#output") == [""]


def test_a_seed_without_a_page_is_told_for_its_own_crawl(visitor, site, sketch):
    visitor.send("/", seeds=site / "missing")
    [output] = texts(visitor.get("/watch"), "#output")
    assert site / "missing" in output and "404" in output
    sketch.crawl({"/": []})
    assert texts(visitor.get("/watch"), "#output") == [""]


@pytest.mark.parametrize(("opened_at", "is_told"), [("2999", True), ("2000", False)])
def test_a_killed_process_is_told_unless_it_was_of_an_earlier_database(visitor, sketch, opened_at, is_told):
    sketch.crawl({"/": []}, status="running")
    (sketch.path / runs.REPORT).write_text(f'{{"crawl": 1, "opened_at": "{opened_at}"}}\n{{"warn')
    assert ("killed" in texts(visitor.get("/watch"), "#output")[0]) == is_told
