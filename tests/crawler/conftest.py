import pytest

from pipecrawl.store import database
from tests.support import empty
from tests.support.scripted import ScriptedWeb


@pytest.fixture
def db(tmp_path):
    empty.prepare(tmp_path)
    with database.open_writer(tmp_path) as opened:
        yield opened


@pytest.fixture
def web(tmp_path):
    return ScriptedWeb(tmp_path)
