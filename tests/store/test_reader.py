"""No statement that runs for each page may scan a table or sort."""

import pytest

from pipecrawl.store import database, reader, writer

HOT = {
    "BY_URL": (reader.BY_URL, "sqlite_autoindex_url_1"),
    "BY_ID": (reader.BY_ID, "PRIMARY KEY (crawl_id=? AND url_id=?)"),
    "QUEUE": (reader.QUEUE, "visit_queue (crawl_id=? AND origin_id=? AND state=? AND task=?)"),
    "IN_STATES": (reader.IN_STATES + "(?, ?)", "COVERING INDEX visit_queue (crawl_id=? AND origin_id=? AND state=?)"),
    "LINKS_FROM": (reader.LINKS_FROM, "PRIMARY KEY (crawl_id=? AND source_id=?)"),
    "REDIRECTS_TO": (reader.REDIRECTS_TO, "visit_by_redirect (crawl_id=? AND redirect_id=?)"),
    "COPY": (reader.COPY, "response_by_url"),
    "RESOURCE": (reader.RESOURCE, "(url=? AND asked_as=? AND crawl_id=?)"),
    "RESOURCE_COPY": (reader.RESOURCE_COPY, "(url=? AND asked_as=?)"),
    "TWINS": (reader.TWINS, "COVERING INDEX visit_by_twin_key (crawl_id=? AND twin_key=? AND trap=?)"),
    "FINGERPRINT": (reader.FINGERPRINT, "COVERING INDEX visit_by_fingerprint (crawl_id=? AND fingerprint=?)"),
    "TEXT_SIZES": (reader.TEXT_SIZES, "response_by_url"),
    "OUTCOME_IN": (reader.OUTCOME_IN, "PRIMARY KEY (crawl_id=? AND url_id=?)"),
    "CONFIRM": (writer.CONFIRM, "INTEGER PRIMARY KEY"),
    "ORIGIN_ID": (reader.ORIGIN_ID, "sqlite_autoindex_origin_1"),
    "ROBOTS_RECORDS": (reader.ROBOTS_RECORDS, "(crawl_id=? AND origin_id=?)"),
    "SUPERSEDE": (writer.SUPERSEDE, "response_by_url"),
    "DROP_SCAN": (writer.DROP_SCAN, "INTEGER PRIMARY KEY"),
    "ACCEPT": (writer.ACCEPT, "_id=? AND kind=?)"),
    "CLOSE_QUESTION": (writer.CLOSE_QUESTION, "(crawl_id=? AND source_id=? AND position=?)"),
    "COUNT": (writer.COUNT, "INTEGER PRIMARY KEY"),
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    database.prepare(folder)
    with database.open_reader(folder) as opened:
        yield opened


@pytest.mark.parametrize("name", HOT)
def test_each_statement_uses_its_index(db, name):
    statement, index = HOT[name]
    steps = [row.detail for row in db.run(f"EXPLAIN QUERY PLAN {statement}", (1,) * statement.count("?"))]
    assert all(step.startswith(("SEARCH", "LIST SUBQUERY", "SCAN json_each", "CREATE BLOOM")) for step in steps), steps
    assert any(index in step for step in steps), steps


def test_no_statement_is_left_out():
    texts = {name: value for module in (writer, reader) for name, value in vars(module).items() if name[0].isupper()}
    queries = {name for name, value in texts.items() if str(value).startswith(("SELECT", "UPDATE", "DELETE"))}
    assert queries == set(HOT)


def test_a_resume_counts_the_queues_from_the_index_alone(db):
    statements = []
    db.driver.set_trace_callback(statements.append)
    reader.CrawlReader(db, 1).count_visits()
    db.driver.set_trace_callback(None)
    (step,) = [row.detail for row in db.run(f"EXPLAIN QUERY PLAN {statements[-1]}")]
    assert "COVERING INDEX visit_queue" in step
