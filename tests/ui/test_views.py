"""What the reading views show."""

import re
import threading
from pathlib import Path

import pytest

import pipecrawl
from pipecrawl.reports import explore
from pipecrawl.ui import answering, backend
from pipecrawl.ui.background import BackgroundJobs
from tests.support.sketch import HOME, Doc, To, short
from tests.ui.visitor import texts

VIEWS = ["/watch", "/resume", "/tree", "/urls", "/url", "/broken", "/diff", "/sql"]
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def paths(page, selector="td.lead > .url"):
    return [short(text) for text in texts(page, selector)]


def every_page(visitor, address, selector="td.lead > .url"):
    page = visitor.get(address)
    following = page.select_one("[rel=next]")
    return paths(page, selector) + (every_page(visitor, following["href"], selector) if following else [])


def test_an_empty_folder_gets_advice_and_stays_empty(visitor, work):
    assert {texts(visitor.get(view), "h2")[0] for view in VIEWS} == {"No crawl in this folder yet"}
    visitor.post("/stop", 200)
    assert not list(work.path.iterdir())


def test_a_foreign_database_is_explained(visitor, work):
    (work.path / "crawl.db").write_text("Not a database. " * 100)
    assert all("not a pipecrawl database" in visitor.get(view, 409).text for view in ["/", *VIEWS])


def test_addresses_that_make_no_sense(visitor, sketch):
    sketch.crawl({"/": []})
    statuses = {"/watch?crawl=2": 404, "/tree?page=-1": 400, f"/urls?after={'9' * 30}": 400, "/urls?state=x": 400}
    statuses |= {"/url": 404, f"/url?url={HOME}/unseen": 404, "/diff?old=1": 400, "/urls?q=%00%ff": 200}
    statuses |= {f"{view}?page={'9' * 15}": 200 for view in ("/watch", "/tree", "/broken", "/diff")}
    for address, status in statuses.items():
        assert visitor.get(address, status).select("h1"), address


def test_watch_counts_states_and_knows_a_killed_crawl(visitor, sketch):
    sketch.crawl({"/": ["/a", "/b", "/c"], "/a": [], "/b": "queued"}, status="running")
    page = visitor.get("/watch")
    assert texts(page, "h1") == ["Crawl 1 interrupted"]
    assert texts(page, "#states li") == ["crawled2", "failed1", "not crawled yet1"]
    assert page.select_one("polyline")["points"].endswith("100.00,0.00")


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ({"q": "A_B"}, ["/a_b"]),
        ({"q": "%"}, ["/c%20d"]),
        ({"state": "failed", "q": "a"}, ["/axb"]),
        ({"state": "total_limit"}, ["/c%20d"]),
        ({"state": "queued"}, []),
        ({"host": "Other.example"}, ["http://other.example/"]),
    ],
)
def test_search(visitor, sketch, wanted, found):
    web = {"/a_b": [], "/c%20d": "queued", "http://other.example/": "not_allowed"}
    sketch.crawl({"/": ["/axb", *web], **web}, max_pages=2)
    assert paths(visitor.get("/urls", **wanted)) == found


def test_long_lists_come_in_pages_that_leave_nothing_out(visitor, sketch, monkeypatch):
    leaves = [f"/{n:03}" for n in range(205)]
    sketch.crawl({"/": leaves})
    assert len(paths(visitor.get("/urls"))) == 100
    assert every_page(visitor, "/urls") == ["/", *leaves]
    assert every_page(visitor, f"/url?url={HOME}/") == leaves
    assert every_page(visitor, "/broken") == leaves
    monkeypatch.setattr(explore, "_IDS_A_QUERY", 70)
    monkeypatch.setattr(backend, "_SECONDS", 0)
    assert "No match so far" in visitor.get("/urls", q="/20").text
    assert every_page(visitor, "/urls?q=/20") == leaves[200:]


def test_a_url_with_its_story_links_and_source(visitor, sketch):
    for body in (b"old", "<p>caf\xe9".encode("latin-1")):
        doc = Doc(("/gone",), body, "text/html; charset=latin1")
        sketch.crawl({"/": ["/a", "/was", "/image"], "/was": To("/a"), "/a": doc, "/image": Doc(body=b"\0\1")})
    page = visitor.get("/url", url="SITE.example/a#top")
    assert paths(page, ".way .url") == ["/", "/a"]
    assert texts(page, ".history a") == ["Crawl 2", "Crawl 1"]
    assert (paths(page), paths(page, "details .url")) == (["/gone"], ["/was"])
    assert paths(visitor.get("/url", url=f"{HOME}/a", show="in")) == ["/"]
    assert texts(visitor.get("/url", url=f"{HOME}/a", show="source"), ".source") == ["<p>café"]
    assert "replaced by a later crawl" in visitor.get("/url", url=f"{HOME}/a", show="source", crawl=1).text
    assert "Not text" in visitor.get("/url", url=f"{HOME}/image", show="source").text


def test_broken_agrees_with_the_command(visitor, sketch):
    web = {"/": ["/busy", "/a", "/was"], "/a": ["/gone", "/later"], "/was": To("/gone"), "/busy": 503}
    sketch.crawl(web | {"/later": "queued"}, seeds=("/", "/seed"), max_pages=2)
    page = visitor.get("/broken")
    shown = [
        (texts(row, ".url")[0], texts(row, ".badge")[0], source)
        for row in page.select("tbody tr")
        for source in texts(row, ".url")[1:] or [None]
    ]
    assert shown == [(row["url"], row["verdict"], row["source"]) for row in pipecrawl.open(sketch.path).broken()]
    assert "page limit" in texts(page, "main .notice")[0]


def test_broken_does_not_vouch_for_a_crawl_without_a_page(visitor, sketch):
    sketch.crawl({"/": "robots"})
    assert "no page" in texts(visitor.get("/broken"), "main .notice")[0]


def test_diff_between_chosen_crawls(visitor, sketch):
    sketch.crawl({"/": ["/a"], "/a": []})
    sketch.crawl({"/": ["/a", "/b"], "/a": Doc(body=b"new"), "/b": []})
    sketch.crawl({"/": ["/a", "/b"], "/a": Doc(body=b"new"), "/b": []})
    assert "No changes" in visitor.get("/diff").text
    for page in (visitor.get("/diff", old=1), visitor.get("/diff", crawl=2)):
        assert (paths(page), texts(page, "td .badge")) == (["/a", "/b"], ["changed", "added"])
    assert paths(visitor.get("/diff", old=1, change="added")) == ["/b"]


def test_every_example_query_runs(visitor, sketch):
    sketch.crawl({"/": ["/a", "/was", "/gone", "/later"], "/a": [], "/was": To("/a"), "/later": "queued"})
    examples = [button["value"] for button in visitor.get("/sql").select("[name=example]")]
    assert examples
    for example in examples:
        assert visitor.post("/sql", 200, example=example).select("#result td"), example


def test_sql_only_reads_and_not_for_long(visitor, sketch, monkeypatch):
    sketch.crawl({"/": []})
    page = visitor.post("/sql", 400, query="DELETE FROM crawl")
    assert "Only reading" in texts(page, ".mistake")[0] and texts(page, "textarea") == ["DELETE FROM crawl"]
    assert len(visitor.post("/sql", 200, query=ENDLESS.format("i")).select("#result td")) == answering.ROWS_SHOWN
    monkeypatch.setattr(answering, "QUERY_SECONDS", 0.05)
    monkeypatch.setattr(answering, "DOWNLOAD_SECONDS", 0.05)
    assert "was stopped" in visitor.post("/sql", 400, query=ENDLESS.format("max(i)")).text
    assert "was stopped" in visitor.post("/sql", 400, query=ENDLESS.format("i"), format="csv").text


def test_the_download_is_the_commands_csv(visitor, sketch, work):
    sketch.crawl({"/": Doc(title='=1+1, "é"')})
    query = "SELECT title, x'00ff' AS raw, NULL AS empty, -1 AS number FROM pages"
    with visitor.client.post("/sql", data={"token": visitor.token, "query": query, "format": "csv"}) as response:
        assert response.text.splitlines() == work.run("sql", query, "--format", "csv").stdout.splitlines()


def test_a_slow_answer_is_worked_out_once_for_each_revision():
    patience, gate, runs = BackgroundJobs(), threading.Event(), []

    def work():
        gate.wait(60)
        runs.append(None)
        return len(runs)

    assert patience.ask("question", "first", work, 0) is None
    gate.set()
    assert [patience.ask("question", revision, work, 60) for revision in ("first", "first", "second")] == [1, 1, 2]


def test_the_manual_lists_exactly_the_routes(visitor):
    manual = (Path(__file__).parents[2] / "docs" / "console.md").read_text("utf-8")
    routes = {rule.rule for rule in visitor.client.application.url_map.iter_rules() if rule.endpoint != "static"}
    assert set(re.findall(r"^\| `(/\w*)` \|", manual, re.MULTILINE)) == routes
