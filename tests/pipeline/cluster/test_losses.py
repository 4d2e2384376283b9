"""Workers that die, stall, join or have troubles of their own, and a scheduler that goes."""

import time
from itertools import pairwise

from tests.support.server import HANG_UP, eventually, reply, sequence
from tests.support.workdir import NO_LIMITS, kill_all

FULL_DISK = """
import errno, pathlib
real = pathlib.Path.open
def open(path, mode="r", *more, **options):
    if "w" in mode and path.parent.name.startswith("pipecrawl-"):
        raise OSError(errno.ENOSPC, "No space left on device")
    return real(path, mode, *more, **options)
pathlib.Path.open = open
"""


def once(site, path, act):
    """The first request for the page has `act` done before it is answered."""
    page, acts = site.routes[path], sequence(act, lambda hit: None)
    site.routes[path] = lambda hit: acts(hit)(hit) or page


def test_killing_one_of_two_workers_ends_with_the_pages_of_a_local_crawl(cluster, work, new_site):
    cluster.add_workers(2)
    sites = [new_site(latency=0.01) for _ in range(4)]
    options = [*(site.hub(40, "/missing") for site in sites), *NO_LIMITS, "--connections", 2, "--retries", 0]
    once(sites[0], "/20", lambda hit: cluster.sender(hit).kill())

    said = work.run("start", *options, "--cluster", cluster.address).stderr
    assert said.count("Lost worker") == 1
    assert sites[0].counts["/20"] == 2
    for site in sites:
        assert max(site.counts.values()) <= 2
        assert site.counts["/robots.txt"] == 1
    states, pages = work.states, work.column("hops")

    work.run("start", *options)
    assert len(work.pages) == 164
    assert (work.states, work.column("hops")) == (states, pages)
    assert work.query("SELECT count(*) FROM pages GROUP BY url, sha256") == [(2,)] * 164


def test_with_none_left_it_waits_and_uses_a_joiner_of_its_own_version(cluster, work, watched, site):
    [first] = cluster.add_workers()
    seed = site.hub(5)
    once(site, "/2", lambda hit: kill_all(first))
    crawl, said = watched("start", seed, *NO_LIMITS, "--cluster", cluster.address)
    eventually(lambda: "no workers. Waiting" in said())
    cluster.add_workers(**cluster.impostor("__version__ = '0.1'"))
    eventually(lambda: "has pipecrawl 0.1" in said())
    assert site.paths == ["/", "/0", "/1", "/2"]
    cluster.add_workers()
    assert crawl.wait(60) == 0
    assert said().count("joined") == 1
    assert len(work.pages) == 6


def test_a_nanny_replaces_a_worker_that_is_reached_through_the_scheduler(cluster, work, site):
    work.env["DASK_DISTRIBUTED__CLIENT__DIRECT_TO_WORKERS"] = "False"
    cluster.add_workers(options=["--nanny"])
    seed = site.hub(5)
    once(site, "/2", lambda hit: cluster.sender(hit).kill())
    said = work.run("start", seed, *NO_LIMITS, "--retries", 0, "--cluster", cluster.address).stderr
    assert said.count("Lost worker") == said.count("joined") == 1
    assert len(work.pages) == 6


def test_a_stalled_worker_sends_nothing_late_and_the_delay_holds_across_workers(cluster, work, site):
    cluster.add_workers(2)
    seed, senders, stalled = site.hub(8), set(), []

    def stall(hit):
        stalled.append(cluster.sender(hit))
        stalled[0].suspend()

    def wake(hit):
        senders.add(cluster.sender(hit))
        stalled[0].resume()

    # With two connections, /2 is handed to the worker while it is stopped in the midst of /1.
    once(site, "/1", stall)
    once(site, "/2", wake)
    options = ["--delay", 0.3, "--connections", 2, "--timeout", 10, "--retries", 0]
    said = work.run("start", seed, *NO_LIMITS, *options, "--cluster", cluster.address).stderr
    assert "no answer for 10 s" in said
    assert len(work.pages) == 9
    assert len(senders | set(stalled)) == 2
    assert {path for path, count in site.counts.items() if count > 1} == {"/1"}
    assert min(after.at - before.at for before, after in pairwise(site.hits)) > 0.15


def test_a_url_that_kills_workers_fails_alone(cluster, work, site):
    cluster.add_workers(4)
    site.latency = 0.05
    site.routes["/poison"] = lambda hit: cluster.sender(hit).kill() or HANG_UP
    seed = site.page("/", *(site.page(f"/{n}") for n in range(3)), "/poison", *(site.page(f"/{n}") for n in "abc"))
    work.run("start", seed, *NO_LIMITS, "--connections", 8, "--retries", 0, "--cluster", cluster.address)
    assert site.counts["/poison"] == 3
    assert len(work.pages) == 7
    assert work.states[site / "poison"] == "failed"
    assert work.column("detail")[site / "poison"] == "it crashed or hung 3 workers"


def test_a_full_disk_on_a_worker_blames_no_url(cluster, work, watched, site):
    (cluster.path / "full_disk.py").write_text(FULL_DISK)
    cluster.add_workers(options=["--preload", "full_disk.py"])
    crawl, said = watched("start", site.hub(3), "--retries", 0, "--cluster", cluster.address)
    eventually(lambda: "No space left on device" in said())
    cluster.add_workers()
    assert crawl.wait(60) == 0
    assert len(work.pages) == 4
    assert site.counts["/"] == 2


def test_a_scheduler_does_not_take_a_crawl_for_idleness(cluster, work, site):
    cluster.add_workers()
    # Set only now, so that a slow start cannot use it up.
    code = "client.run_on_scheduler(lambda dask_scheduler: setattr(dask_scheduler, 'idle_timeout', 5))"
    site.routes["/"] = lambda hit: cluster.as_another_user(code) or time.sleep(7) or reply("leaf")
    assert "Warning" not in work.run("start", site / "", "--cluster", cluster.address).stderr


def test_losing_the_scheduler_interrupts_and_the_crawl_resumes_here(cluster, work, site, gate):
    cluster.add_workers()
    seed = site.hub(6)

    def lose_the_scheduler(hit):
        eventually(lambda: len(work.pages) == 4)  # A page that is not committed yet would be requested again too.
        kill_all(cluster.scheduler)
        return gate.wait() and reply()

    once(site, "/3", lose_the_scheduler)
    said = work.run("start", seed, *NO_LIMITS, "--cluster", cluster.address, expect=1).stderr
    assert f"Lost the Dask scheduler at {cluster.address}" in said
    assert "pipecrawl resume" in said
    assert "distributed." not in said
    assert work.query("SELECT status FROM crawls") == [("interrupted",)]
    work.run("resume")
    assert len(work.pages) == 7
    assert {path for path, count in site.counts.items() if count > 1} == {"/3"}
