import pytest

from pipecrawl.options.plan import Plan
from pipecrawl.options.settings import Settings
from pipecrawl.reports.summary import summarize
from pipecrawl.store.database import open_reader
from tests.support.sketch import Sketch, To, short


def summary(sketch, finished=True, needs=(), **settings):
    plan = Plan(Settings(**settings), (), needs=tuple(needs))
    with open_reader(sketch.path) as db:
        return short(str(summarize(db, sketch.number, plan, finished, 1.0)))


@pytest.mark.parametrize(
    ("state", "finished", "reminded"), [("queued", False, True), ("queued", True, True), (404, True, False)]
)
def test_it_asks_for_the_secrets_again_only_when_it_suggests_resuming(tmp_path, state, finished, reminded):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": ["/a"], "/a": state}, max_pages=1)
    assert ("passwords again" in summary(sketch, finished, ["cookie"], max_pages=1)) == reminded
    assert "passwords again" not in summary(sketch, finished, max_pages=1)


def test_seeds_without_a_page_are_named_in_their_order(tmp_path):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/z": To("/gone"), "/fine": To("/"), "/": [], "/a": 503}, seeds=["/z", "/fine", "/a"], shuffle=1)
    assert [line for line in summary(sketch).splitlines() if "No page" in line] == [
        "No page from the seed /z -> /gone: HTTP 404 Not Found",
        "No page from the seed /a: HTTP 503 Service Unavailable",
    ]
