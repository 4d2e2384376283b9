import itertools
import operator
import os
from contextlib import closing

import pytest

from pipecrawl import PipecrawlError
from pipecrawl.pipeline import pool

UNGUARDED = """
import os, time
from pipecrawl.pipeline import pool
pool.ALONE_SECONDS, os.cpu_count = 0, lambda: 2
for _ in pool.in_order(time.sleep, [0] * 32 + [60] * 64):
    print("working", flush=True)
"""


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def test_a_short_job_starts_no_worker():
    assert list(pool.in_order(lambda number: -number, range(3))) == [0, -1, -2]  # A worker could not take a lambda.


@pytest.mark.parametrize(("size", "is_in_a_worker"), [(2**20, False), (2**25, True)])
def test_only_a_large_list_gets_workers_at_once(monkeypatch, size, is_in_a_worker):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    [process] = pool.in_order(operator.call, [os.getpid], lambda item: size)
    assert (process != os.getpid()) == is_in_a_worker


def test_results_come_in_order_from_an_endless_input(at_once):
    numbers = itertools.count()
    with closing(pool.in_order(str, numbers)) as results:
        assert list(itertools.islice(results, 500)) == list(map(str, range(500)))
    assert next(numbers) < 1000


def test_a_worker_s_death_is_a_clear_error(at_once):
    with pytest.raises(PipecrawlError, match="has died"):
        list(pool.in_order(os._exit, [1]))


def test_workers_need_no_main_guard_and_die_with_their_parent(work):
    (work.path / "script.py").write_text(UNGUARDED)
    parent = work.launch(program=["script.py"])
    assert parent.stdout.readline() == "working\n"
    children = parent.children()
    parent.kill()
    parent.communicate(timeout=30)  # The workers hold the pipes too, so this waits for them.
    assert len(children) >= 2
