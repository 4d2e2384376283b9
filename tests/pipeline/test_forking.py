"""The command line forks its first workers, and they keep nothing of their parent's that matters."""

import sys

import psutil
import pytest

from pipecrawl.store.lock import is_busy
from tests.support.server import eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")


def command_after(code):
    return "-c", f"{code}\nimport pipecrawl.cli; pipecrawl.cli.main()"


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_a_frozen_worker_holds_neither_the_lock_nor_its_siblings(work, site):
    process = work.launch("start", site.hub(3), "--delay", 60)
    eventually(lambda: site.hits)
    *others, last = workers = sorted(process.children(), key=lambda child: (child.create_time(), child.pid))
    assert [worker.cmdline() for worker in workers] == [process.cmdline()] * len(workers)
    last.suspend()
    try:
        process.kill()
        eventually(lambda: all(map(has_ended, [process, *others])))
        assert not is_busy(work.path)
    finally:
        last.kill()


@pytest.mark.parametrize(
    ("code", "forks"),
    [
        ("", True),
        ("import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()", False),
        ("database = open('crawl.db', 'a')", False),
    ],
)
def test_it_forks_only_with_one_thread_and_the_database_closed(work, site, code, forks):
    code += "\nimport os; os.register_at_fork(before=lambda: print('forking'))"
    assert ("forking" in work.run("start", site.hub(2), program=command_after(code)).stdout) == forks
    assert len(work.pages) == 3


def test_what_was_buffered_is_printed_once(work, site):
    assert work.run("start", site.hub(2), program=command_after("print('once')")).stdout == "once\n"


def test_ctrl_c_in_the_midst_of_forking_ends_quietly(work, site):
    code = """
import os, signal
signal.signal(signal.SIGINT, signal.SIG_DFL)
os.register_at_fork(after_in_parent=lambda: os.killpg(0, signal.SIGINT))"""
    done = work.run("start", site.hub(2), program=command_after(code), start_new_session=True, expect=130)
    assert (done.stderr, site.hits) == ("", [])
