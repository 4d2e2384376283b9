import contextlib
import sqlite3
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.store import database, schema


def run_sql(folder, script):
    with contextlib.closing(sqlite3.connect(folder / "crawl.db")) as db:
        db.executescript(script)


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def layout(connection):
    """What SQLite itself says of the tables and their indexes."""
    ask = lambda query: connection.exec_driver_sql(query).all()  # noqa: E731
    tables = [row for row in ask("PRAGMA table_list") if row.type == "table" and row.name in schema.metadata.tables]
    return {
        table.name: (
            table.wr,
            ask(f"PRAGMA table_info({table.name})"),
            {
                index.name: (index.unique, index.partial, ask(f"PRAGMA index_xinfo({index.name})"))
                for index in ask(f"PRAGMA index_list({table.name})")
            },
        )
        for table in tables
    }


def test_the_migrations_give_exactly_the_schema(tmp_path):
    database.prepare(tmp_path)
    with database.open_reader(tmp_path) as db, create_engine("sqlite://").connect() as declared:
        schema.metadata.create_all(declared)
        assert layout(db.connection) == layout(declared)
        differences = compare_metadata(MigrationContext.configure(db.connection), schema.metadata)
        # Alembic cannot compare a descending index; `layout` has.
        assert [each for each in differences if not each[0].endswith("_index")] == []
    assert database.check(tmp_path) == schema.REVISION


def test_a_stop_during_the_first_migration_leaves_no_database(tmp_path, monkeypatch):
    upgrade = command.upgrade

    def stopped(*arguments):
        upgrade(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(command, "upgrade", stopped)
        database.prepare(tmp_path)
    with pytest.raises(InputError, match="no crawl"):
        database.open_reader(tmp_path)
    (tmp_path / ".pipecrawl-new.db").write_bytes(b"half written")
    database.prepare(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["crawl.db"]


def test_schema_changes_roll_back(tmp_path):
    database.prepare(tmp_path)
    with database.open_writer(tmp_path) as db:
        db.run("CREATE TABLE half (x)")
    with database.open_reader(tmp_path) as db:
        assert not db.run("SELECT 1 FROM sqlite_master WHERE name = 'half'").first()


def text_file(folder):
    (folder / "crawl.db").write_text("shopping list\n" * 99)


def other_database(folder):
    run_sql(folder, "PRAGMA journal_mode = WAL; CREATE TABLE alembic_version (version_num)")


def newer(folder):
    database.prepare(folder)
    run_sql(folder, "UPDATE alembic_version SET version_num = '9000'")


def truncated(folder):
    database.prepare(folder)
    (folder / "crawl.db").write_bytes((folder / "crawl.db").read_bytes()[:9000])


def overwritten(folder):
    database.prepare(folder)
    run_sql(folder, "INSERT INTO url VALUES (1, 'needle')")
    content = bytearray((folder / "crawl.db").read_bytes())
    page = content.index(b"needle") // 4096 * 4096
    content[page : page + 64] = b"\xff" * 64
    (folder / "crawl.db").write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (text_file, "not a pipecrawl database"),
        (other_database, "not a pipecrawl database"),
        (newer, "newer pipecrawl"),
        (truncated, "damaged"),
        (overwritten, "damaged"),
    ],
)
def test_a_file_that_is_not_ours_to_write_is_left_alone(tmp_path, spoil, words):
    spoil(tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(PipecrawlError, match=words) as caught:
        database.prepare(tmp_path)
    assert caught.value.exit_status == 1 and snapshot(tmp_path) == before


def test_odd_folder_names(tmp_path):
    folder = Path(tmp_path, "50% of #1 café")
    folder.mkdir()
    database.prepare(folder)
    assert database.check(folder) == schema.REVISION


def test_plain_rows_come_from_one_snapshot_until_a_commit(tmp_path):
    database.prepare(tmp_path)
    with database.open_reader(tmp_path) as db:
        assert db.rows("SELECT text FROM url", ()) == []
        run_sql(tmp_path, "INSERT INTO url VALUES (1, 'http://a/')")
        assert db.rows("SELECT text FROM url", ()) == []
        db.commit()
        assert db.rows("SELECT text FROM url WHERE id = ?", (1,)) == [("http://a/",)]


def test_damage_that_a_plain_read_meets_is_named(tmp_path):
    database.prepare(tmp_path)
    with database.open_reader(tmp_path) as db:
        [(page,)] = db.rows("SELECT rootpage FROM sqlite_master WHERE name = 'link'", ())
    with (tmp_path / "crawl.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with database.open_reader(tmp_path) as db, pytest.raises(PipecrawlError, match="damaged"):
        db.rows("SELECT * FROM link", ())
