import pytest

from pipecrawl.api.progress import describe
from pipecrawl.model.events import Progress
from pipecrawl.options.plan import Plan
from pipecrawl.options.settings import Settings


@pytest.mark.parametrize(
    ("progress", "rate", "line"),
    [
        (Progress(340, 1000, 2100, 3, "", 660), 12, "340 of 1,000 pages, 55 s left, 12/s, 3 failed, 2,100 queued"),
        (Progress(340, 1000, 60, 0, "", 60), 0.5, "340 of 1,000 pages, 2 min or more left, 0.5/s, 60 queued"),
        (Progress(9, None, 9000, 0, "", 9000), 1, "9 pages, 2 h or more left, 1.0/s, 9,000 queued"),
        (Progress(1, None, 5, 0, "", 5), None, "1 page, 5 queued"),
        (Progress(9, 9, 5, 0, "", 0), 3, "9 of 9 pages, 5 queued"),
        (Progress(2, None, 5, 0, "a.example\x1b", 5), 3, "2 pages, waiting for a.example\\x1b, 5 queued"),
    ],
)
def test_the_line_of_progress(progress, rate, line):
    assert describe(progress, rate) == line


@pytest.mark.parametrize(
    ("max_pages", "max_per_host", "limits", "most"),
    [
        (100, 5, {}, 100),
        (None, 5, {}, None),
        (None, None, {"a": 3, "b": 4}, 7),
        (5, None, {"a": 3, "b": 4}, 5),
        (None, 2, {"a": 3, "b": None}, 4),
        (None, None, {"a": 3, "b": None}, None),
        (None, None, {"*.a": 3}, None),
    ],
)
def test_the_bar_has_an_end_only_where_the_limits_give_one(max_pages, max_per_host, limits, most):
    assert Plan(Settings(max_pages, max_per_host), (), limits).most_pages == most
