import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pipecrawl.api import answers, auditing
from pipecrawl.extract import inspection
from pipecrawl.pipeline import pool
from pipecrawl.store import index
from tests.support.scripted import ScriptedWeb, short
from tests.support.sites import sound, to


@pytest.fixture
def web(tmp_path):
    web = ScriptedWeb(tmp_path)
    web.routes = {"/": sound("home", to("/a#no", "/b")), "/a": sound("a"), "/b": sound("b")}
    web.start()
    return web


@pytest.fixture
def audit(web, monkeypatch):
    """Gives the pages that an audit has read, and its notes."""
    real, read = inspection.inspect, []
    monkeypatch.setattr(inspection, "inspect", lambda *given: read.append(short(given[2])) or real(*given))

    def run():
        read.clear()
        done = auditing.audit(web.folder, tell=(notes := []).append)
        assert [short(row.url) for row in done.rows() if row.severity == "error"] == ["/a#no"]
        return read, " ".join(notes)

    return run


def query(web, statement):
    with closing(sqlite3.connect(web.folder / "index.db")) as db, db:
        return db.execute(statement).fetchall()


def test_only_changed_pages_are_read_again_and_forget_prunes_the_rest(web, audit):
    assert audit() == (["/", "/a", "/b"], "")
    assert audit() == ([], "")
    web.routes |= {"/a": sound("a", "new", headers={"Date": "today"}), "/b": sound("b", headers={"Date": "today"})}
    web.start()
    assert audit()[0] == ["/a"]
    web.routes["/b"] = sound("b", headers={"X-Robots-Tag": "noindex"})
    web.start()
    assert audit()[0] == ["/b"]
    answers.forget_crawls(web.folder, keep=1)
    assert query(web, "SELECT count(DISTINCT sha256) FROM derived") == [(3,)] and audit()[0] == []


@pytest.mark.parametrize("damage", ["garbage", "cut", "value", "table", "version"])
def test_an_index_that_is_damaged_or_from_another_version_is_rebuilt(web, audit, monkeypatch, damage):
    audit()
    file = web.folder / "index.db"
    match damage:
        case "garbage" | "cut":
            file.write_bytes(b"x" * 9000 if damage == "garbage" else file.read_bytes()[:5000])
        case "value" | "table":
            query(web, "UPDATE derived SET value = x'00'" if damage == "value" else "DROP TABLE derived")
        case _:
            monkeypatch.setattr(index, "_USER_VERSION", 1)
    read, notes = audit()
    assert len(read) == 3 and ("damaged" in notes) == (damage != "version")
    assert audit() == ([], "")


def test_another_program_s_file_stays_and_a_temporary_index_is_used(web, audit):
    query(web, "CREATE TABLE mine (x)")
    before = (web.folder / "index.db").read_bytes()
    assert "another program" in audit()[1]
    answers.forget_crawls(web.folder, keep=1)
    assert (web.folder / "index.db").read_bytes() == before


def test_a_place_that_cannot_be_written_gets_a_temporary_index(web, audit):
    (web.folder / "index.db").mkdir()
    assert "temporary" in audit()[1]


def test_several_audits_at_once_and_workers_agree(web, monkeypatch):
    with ThreadPoolExecutor(3) as threads:
        first, *others = threads.map(lambda _: list(auditing.audit(web.folder).rows()), range(3))
    assert others == [first, first] and query(web, "PRAGMA integrity_check") == [("ok",)]
    (web.folder / "index.db").unlink()
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0)
    assert list(auditing.audit(web.folder).rows()) == first != []


def test_one_bad_page_does_not_stop_an_audit(web, monkeypatch):
    real = inspection.inspect
    monkeypatch.setattr(inspection, "inspect", lambda *given: 1 / 0 if given[2].endswith("b") else real(*given))
    done = auditing.audit(web.folder)
    assert len(done.groups) == 1 and any("/b could not be read (ZeroDivisionError" in gap for gap in done.gaps)
