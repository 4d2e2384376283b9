import pytest

from pipecrawl.store import database


@pytest.fixture
def db(tmp_path):
    database.prepare(tmp_path)
    with database.open_writer(tmp_path) as opened:
        yield opened
