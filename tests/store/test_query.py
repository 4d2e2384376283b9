import os
import signal
import sys
import threading

import pytest

from pipecrawl import PipecrawlError
from pipecrawl.api import answers
from tests.support.sketch import Sketch

ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n"


@pytest.fixture
def ask(tmp_path, monkeypatch):
    Sketch(tmp_path).crawl({"/": ["/a"]})
    monkeypatch.chdir(tmp_path)

    def ask(query, seconds=None):
        with answers.sql(tmp_path, query, seconds=seconds) as (_, rows):
            return list(rows)

    return ask


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM link",
        "UPDATE crawls SET pages = 0",
        "WITH x AS (SELECT 1) DELETE FROM url RETURNING id",
        "CREATE TEMP TABLE scratch (x)",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'copy.db'",
        "PRAGMA query_only = OFF",
        "PRAGMA user_version = 5",
        "PRAGMA wal_checkpoint",
        "BEGIN EXCLUSIVE",
        "SELECT 1; DELETE FROM link",
        "-- nothing",
    ],
)
def test_only_one_reading_statement_runs(ask, tmp_path, query):
    before = {path: path.read_bytes() for path in tmp_path.glob("*.db*")}
    with pytest.raises(PipecrawlError, match=r"Only reading|one statement|not a query"):
        ask(query)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.db*")} == before


def test_a_faulty_statement_gets_the_cause_and_the_next_step(ask):
    with pytest.raises(PipecrawlError, match=r"nonsense.*: pipecrawl sql$"):
        ask("SELECT nonsense FROM urls")


def test_all_kinds_of_reading_work(ask):
    assert ask("SELECT value FROM crawls, json_each(settings, '$.seeds');") == [("http://site.example/",)]
    assert ask("PRAGMA table_info(urls)")[1][1] == "url"
    assert ask("SELECT CAST(x'ff' AS TEXT)") == [("\ufffd",)]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM urls WHERE url = 'x'",
        "SELECT * FROM urls WHERE host = 'x'",
        "SELECT * FROM pages WHERE url = 'x'",
        "SELECT * FROM links WHERE source = 'x'",
        "SELECT * FROM links WHERE target = 'x'",
        "SELECT * FROM links WHERE crawl_id = 1 AND target = 'x'",
        "SELECT * FROM frontier WHERE crawl_id = 1 AND host = 'x'",
    ],
)
def test_a_look_up_in_a_view_never_reads_a_whole_crawl(ask, query):
    steps = [step for *_, step in ask(f"EXPLAIN QUERY PLAN {query}")]
    assert not [step for step in steps if (step.startswith("SCAN") and step != "SCAN c") or "(crawl_id=?)" in step]


def test_the_time_limit(ask):
    with pytest.raises(PipecrawlError, match=r"stopped after 0\.05 s"):
        ask(ENDLESS, seconds=0.05)


@pytest.mark.skipif(sys.platform == "win32", reason="os.kill ends the process there")
def test_ctrl_c_interrupts_a_query(ask):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
            ask(ENDLESS, seconds=60)
    finally:
        signal.signal(signal.SIGINT, previous)
