import threading

from pipecrawl.ui.background import BackgroundJobs


def test_a_slow_answer_is_worked_out_once_for_each_revision():
    jobs, gate, runs = BackgroundJobs(), threading.Event(), []

    def work():
        gate.wait(60)
        runs.append(None)
        return len(runs)

    assert jobs.ask("question", "first", work, 0) is None
    gate.set()
    assert [jobs.ask("question", revision, work, 60) for revision in ("first", "first", "second")] == [1, 1, 2]
