import threading

from pipecrawl.api import answers
from pipecrawl.ui.views import sql
from tests.support.sketch import Doc, To
from tests.ui.visitor import texts

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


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
    assert page.select(page.select_one(".mistake a")["href"])
    assert len(visitor.post("/sql", 200, query=ENDLESS.format("i")).select("#result td")) == sql.ROWS_SHOWN
    monkeypatch.setattr(sql, "QUERY_SECONDS", 0.05)
    monkeypatch.setattr(sql, "DOWNLOAD_SECONDS", 0.05)
    assert "was stopped" in visitor.post("/sql", 400, query=ENDLESS.format("max(i)")).text
    assert "was stopped" in visitor.post("/sql", 400, query=ENDLESS.format("i"), format="csv").text


def test_the_download_is_the_commands_csv(visitor, sketch, work):
    sketch.crawl({"/": Doc(title='=1+1, "é"')})
    query = "SELECT title, x'00ff' AS raw, NULL AS empty, -1 AS number FROM pages"
    with visitor.client.post("/sql", data={"token": visitor.token, "query": query, "format": "csv"}) as response:
        work.run("sql", query, "-o", "rows.csv")
        assert response.data.splitlines() == (work.path / "rows.csv").read_bytes().splitlines()
        assert response.text.startswith("\ufefftitle,")


def test_a_query_that_waits_for_the_index_says_so(visitor, sketch, monkeypatch):
    sketch.crawl({"/": []})
    real, may_build, query = answers.index_for, threading.Event(), "SELECT pagerank FROM ranks"
    monkeypatch.setattr(answers, "index_for", lambda *given: may_build.wait() and real(*given))
    response = visitor.client.post("/sql", data={"token": visitor.token, "query": query})
    assert response.status_code == 202 and "Building index.db" in response.text
    assert texts(visitor.post("/sql", 200, query="SELECT 7"), "#result td") == ["7"]
    may_build.set()
    assert texts(visitor.post("/sql", 200, query=query), "#result td") == ["1.0"]
