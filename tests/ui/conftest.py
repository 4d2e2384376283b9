import pytest

from tests.support.sketch import Sketch
from tests.ui.visitor import Visitor


@pytest.fixture
def visitor(work, monkeypatch):
    """The console of the `work` folder, without a server or a browser."""
    monkeypatch.setenv("no_proxy", "*")
    visitor = Visitor(work.path)
    yield visitor
    visitor.stop_any_crawl()


@pytest.fixture
def sketch(work):
    return Sketch(work.path)


@pytest.fixture
def served(work, visitor):
    """The real command's process, and the address that it printed."""
    process = work.launch("ui", "--port", "0")
    return process, process.stdout.readline().strip()
