import threading
import time
from itertools import count

import pytest

from pipecrawl.ui import background
from pipecrawl.ui.background import CHANGING, BackgroundJobs, NotReady
from tests.support.server import eventually


def later():
    return time.monotonic() + 60


def test_a_slow_answer_shows_its_progress_and_is_worked_out_once_for_each_revision():
    jobs, gate, runs = BackgroundJobs(), threading.Event(), count(1)

    def work(progress):
        progress("half")
        gate.wait(60)
        return next(runs)

    def progress_of(question):
        with pytest.raises(NotReady) as waiting:
            jobs.ask("Searching", question, "first", work, 0)
        return waiting.value.progress

    eventually(lambda: progress_of("rye") == "half")
    assert progress_of("wheat") == "half"
    assert jobs.ask("Counting", "rye", "first", lambda _: "at once", later()) == "at once"
    gate.set()
    assert [jobs.ask("Searching", "rye", each, work, later()) for each in ("first", "first", "second")] == [1, 1, 2]
    assert jobs.ask("Searching", "wheat", "second", work, later()) == 3


@pytest.mark.parametrize(("rest", "answers"), [(0, [1, 2, 3]), (10**9, [1, 1, 2])])
def test_during_a_crawl_an_answer_is_kept_only_for_a_while(monkeypatch, rest, answers):
    monkeypatch.setattr(background, "_REST", rest)
    jobs, runs = BackgroundJobs(), count(1)
    revisions = CHANGING, CHANGING, "ended"
    assert [jobs.ask("Counting", (), each, lambda _: next(runs), later()) for each in revisions] == answers
