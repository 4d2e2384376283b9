"""`pipecrawl.crawl()`, with real processes."""

import multiprocessing
import signal
import sys
import threading
import traceback
from contextlib import suppress
from functools import partial
from itertools import islice

import psutil
import pytest

import pipecrawl
from pipecrawl.crawler import following
from pipecrawl.store.cache import cache_file
from pipecrawl.store.lock import is_busy
from tests.support.server import eventually
from tests.support.workdir import kill_all


@pytest.fixture
def live(work, quick_workers):
    return partial(pipecrawl.crawl, dir=work.path, same_host=True)


def statuses(work):
    return [status for (status,) in work.query("SELECT status FROM crawls")]


def test_each_page_comes_once_across_stops(live, work, new_site):
    site, seen = new_site(latency=0.03), []
    pages = live(site.hub(30))
    for page in pages:
        assert work.query("SELECT count(*) FROM pages WHERE url = ?", page.url) == [(1,)] and page.soup.title
        seen.append(page.url)
        if len(seen) == 3:
            break
    assert statuses(work) == [pages.summary.status] == ["interrupted"] and not is_busy(work.path)
    seen += [page.url for page in islice(pages, 2)]
    seen += [page.url for page in live(resume=True)]
    assert sorted(seen) == sorted(work.pages) and len(site.paths) == 31 and list(live(resume=True)) == []


def test_the_crawl_runs_ahead_of_a_slow_loop(live, work, site):
    pages = live(site.hub(250), connections=4)
    next(pages)
    eventually(lambda: statuses(work) == ["finished"])
    assert len(list(pages)) == 250 and next(pages, None) is None


def test_follow_comes_after_its_page_in_the_caller_s_thread_and_holds_the_crawl_back(live, work, site):
    site.page("/", *(site.page(f"/{n}", "/") for n in range(250)))
    seen = []

    def follow(link):
        assert link.source == seen[-1] and threading.current_thread() is threading.main_thread()
        return True

    for page in live(site / "", follow=follow, connections=4):
        seen.append(page.url)
        if len(seen) == 2:
            eventually(lambda: len(work.pages) >= following.MOST_QUESTIONS)
            threading.Event().wait(0.3)
            assert len(work.pages) < 200
    assert len(seen) == 251


@pytest.mark.parametrize("place", ["loop", "follow"])
def test_an_exception_stops_the_crawl_and_keeps_its_traceback(live, work, site, place):
    def fail():
        raise KeyError(place)

    with pytest.raises(KeyError) as caught:
        for _ in live(site.hub(3), follow=lambda link: fail()):
            place == "loop" and fail()
    assert traceback.extract_tb(caught.tb)[-1].name == "fail" and caught.value.__context__ is None
    assert statuses(work) == ["interrupted"] and not is_busy(work.path)
    assert [row["reason"] for row in pipecrawl.open(work.path).status()] == ["the crawl was interrupted"]
    with pytest.raises(pipecrawl.InputError, match="follow"):
        live(resume=True)
    pages = live(resume=True, follow=lambda link: link.target != site / "1")
    assert sorted(page.url for page in pages) == [site / n for n in "02"]


def test_a_failed_comprehension_does_not_keep_the_folder_from_the_next_crawl(live, work, new_site):
    home = new_site(latency=0.05).hub(20)
    with pytest.raises(ZeroDivisionError) as kept:
        list(1 / 0 for _ in live(home))  # noqa: C400
    with live(resume=True) as pages:
        assert next(pages).url != home
    assert kept.tb and not is_busy(work.path) and statuses(work) == ["interrupted"] and list(pages) == []


@pytest.mark.parametrize("fails", [True, False])
def test_within_with_only_an_exception_brings_its_page_again(live, site, fails):
    with suppress(KeyError), live(site.hub(2)) as pages:
        for page in pages:
            if page.url == site / "0":
                if fails:
                    raise KeyError
                break
    assert [page.url for page in live(resume=True)] == [site / "0"] * fails + [site / "1"]


def test_another_thread_may_close_it(live, work, site):
    pages = live(site.hub(3), delay=0.5)
    next(pages)
    threading.Timer(0.1, pages.close).start()
    assert list(pages) == [] and statuses(work) == ["interrupted"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_the_workers_die_with_a_program_that_has_forked(work, site):
    script = f"""import os, time, pipecrawl
for page in pipecrawl.crawl({site.hub(9)!r}, delay=1):
    if helper := os.fork():
        print(helper, flush=True)
    time.sleep(60)"""
    process = work.launch(program=["-c", script])
    helper = psutil.Process(int(process.stdout.readline()))
    workers = [each for each in process.children() if "spawn_main" in " ".join(each.cmdline())]
    process.kill()
    try:
        assert workers and eventually(lambda: all(map(has_ended, workers)), 10)
    finally:
        helper.kill()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_outlives_storage(live, work, site):
    def follow(link):
        if link.target == site / "0" and not killed:
            [storage] = [each for each in multiprocessing.active_children() if each.name == "pipecrawl storage"]
            killed.append(storage.kill())
        return True

    killed = []
    assert len(list(live(site.hub(3), follow=follow))) == 4 and killed


SCRIPT = """
import os, sys, time, pipecrawl
def follow(link):
    print("link", link.target, flush=True)
    return not link.target.endswith("/7")
pages = pipecrawl.crawl(sys.argv[1], same_host=True, max_hops=2, resume=os.path.exists("crawl.db"), follow=follow)
for page in pages:
    print("page", page.url, flush=True)
    if page.url.endswith(sys.argv[2]):
        time.sleep(60)
"""


def run_until(work, site, path):
    process, lines = work.launch(site / "", path, program=["script.py"]), []
    while f"page {site.origin}{path}\n" not in lines:
        lines.append(process.stdout.readline())
        assert lines[-1], process.stderr.read()
    return process, "".join(lines)


@pytest.fixture
def tree(work, site):
    (work.path / "script.py").write_text(SCRIPT)
    site.page("/", *(site.page(f"/{n}", site.page(f"/{n}/a", "/too-deep")) for n in range(9)))
    return {site / "", *(site / f"{n}{leaf}" for n in range(9) for leaf in ("", "/a") if n != 7)}


def test_a_kill_loses_no_page_and_no_link(work, site, tree):
    process, before = run_until(work, site, "/2")
    eventually(lambda: site / "8" in work.pages)
    kill_all(process)
    assert site / "2/a" not in before and work.states[site / "2/a"] == "excluded"
    after = work.run(site / "", "never", program=["script.py"]).stdout
    pages = [line[5:] for line in (before + after).splitlines() if line.startswith("page")]
    assert sorted(pages) == sorted([*tree, site / "2"]) and work.pages == tree and f"link {site / '2/a'}" in after
    assert (work.states[site / "7"], work.states[site / "too-deep"]) == ("excluded", "hop_limit")


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_it_and_leaves_no_process(work, site, tree):
    process, _ = run_until(work, site, "/2")
    children = process.children()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=30)[1].rstrip().endswith("KeyboardInterrupt")
    assert statuses(work) == ["interrupted"] and not psutil.wait_procs(children, 10)[1]


def test_a_program_may_end_in_the_middle(work, site):
    script = f"import pipecrawl\npages = pipecrawl.crawl({site.hub(9)!r}, delay=1)\nprint(next(pages).title)"
    done = work.run(program=["-c", script])
    assert (done.stdout, done.stderr, statuses(work)) == ("Page\n", "", ["interrupted"])


def test_a_page_that_a_power_cut_took_comes_again(live, work, site):
    *_, last = live(site.hub(2))
    (work.path / cache_file(last.url)).unlink()
    assert [page.url for page in live(resume=True)] == [last.url]


def test_the_stored_pages_come_before_the_error(live, site):
    seen = []
    with pytest.raises(pipecrawl.PipecrawlError, match=site.host):
        for page in live(site.hub(3), follow=lambda link: site.down() or True, patience=0.2):
            seen.append(page.url)
    assert seen == [site / ""]


@pytest.mark.parametrize(
    "options", [{"depth": 1}, {"follow": "next"}, {"log": True}, {"resume": True}, {"crawl": 1}, {"again": True}]
)
def test_a_mistake_raises_at_the_call(tmp_path, options):
    with pytest.raises(pipecrawl.InputError):
        pipecrawl.crawl("http://127.0.0.1:1/", dir=tmp_path, **options)
    assert list(tmp_path.iterdir()) == []
