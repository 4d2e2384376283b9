import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import pipecrawl
from pipecrawl.api import resuming
from tests.support.server import eventually


def test_a_script_needs_no_main_guard_and_hears_nothing(work, site):
    script = f"import pipecrawl\nprint('once')\nprint(pipecrawl.start({site.hub(2)!r}, proxy='none').pages)"
    (work.path / "script.py").write_text(script)
    done = work.run(program=["script.py"])
    assert (done.stdout, done.stderr) == ("once\n3\n", "")


def test_signal_handlers_are_left_as_found(tmp_path, site):
    before = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)], sys.modules["__main__"]
    summary = pipecrawl.start(site.hub(9), dir=tmp_path, proxy="none")
    assert ([signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)], sys.modules["__main__"]) == before
    assert (summary.crawl, summary.status, summary.states) == (1, "finished", {"crawled": 5, "host_limit": 5})


def test_ctrl_c_stops_safely_and_then_reaches_the_caller(work, site):
    def interrupt(line):
        if line.startswith("Crawl 1, from"):
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            pipecrawl.start(site.hub(3), dir=work.path, delay=5, proxy="none", log=interrupt)
    finally:
        signal.signal(signal.SIGINT, before)
    assert work.query("SELECT status FROM crawls") == [("interrupted",)]
    assert pipecrawl.resume(work.path, delay=0).pages == 4


def test_it_runs_outside_the_main_thread(tmp_path, site):
    summaries = []
    threading.Thread(target=lambda: summaries.append(pipecrawl.start(site.hub(1), dir=tmp_path, proxy="none"))).start()
    assert eventually(lambda: summaries)[0].pages == 2


@pytest.mark.parametrize("options", [{"max_page": 1}, {"retry_failed": True}, {"threads": 0}])
def test_a_wrong_option_changes_nothing(tmp_path, options):
    with pytest.raises(pipecrawl.InputError):
        pipecrawl.start("http://127.0.0.1:1/", dir=tmp_path / "new", **options)
    assert list(tmp_path.iterdir()) == []


def test_two_crawls_in_two_threads(new_site, tmp_path):
    main, seeds = sys.modules["__main__"], [new_site().hub(3) for _ in range(2)]
    with ThreadPoolExecutor() as pool:
        summaries = pool.map(lambda n: pipecrawl.start(seeds[n], dir=tmp_path / str(n), proxy="none"), range(2))
        assert [summary.pages for summary in summaries] == [4, 4]
    assert sys.modules["__main__"] is main


def test_a_finished_crawl_is_resumed_without_workers_and_stays_as_it_was(work, site, crawl, resume, monkeypatch):
    def state():
        files = {path: path.is_file() and path.read_bytes() for path in work.path.rglob("*") if path.name != "crawl.db"}
        return files, work.query("SELECT * FROM crawls"), work.query("SELECT * FROM urls")

    crawl(site.hub(5, "/missing"), max_pages=3)
    before, with_workers, without = state(), [], []
    with monkeypatch.context() as patch:
        patch.setattr(resuming, "_may_have_new_work", lambda *_: True)
        summary = resume(log=with_workers.append)
    monkeypatch.setattr(resuming, "WorkerGroup", None)
    assert resume(log=without.append) == summary
    assert without == with_workers and without[-1].startswith("Nothing to do")
    assert state() == before


def test_a_finished_crawl_goes_on_for_a_higher_limit_or_a_retry(site, crawl, resume):
    assert crawl(site.hub(3, "/late"), max_pages=2).pages == 2
    assert resume(max_pages=None).pages == 4
    site.page("/late")
    assert resume().pages == 4
    assert resume(retry_failed=True).pages == 5
