"""Thousands of slow hosts at once with curl: how much is used of what politeness, or else this machine, allows."""

from dataclasses import replace

from benchmarks.bench import Bench, Missing, megabytes, print_table
from benchmarks.peers import commands
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import Web
from benchmarks.usage import Usage

DELAY, THREADS = 1, 1000


def run(bench: Bench) -> None:
    if not commands.available(bench, ["curl"]):
        raise Missing("it needs the peer `curl`")
    web = Web(hosts=100 if bench.quick else 2000, pages=5 if bench.quick else 30, menu=5, latency=0.5)
    unhindered, fast_hits = _crawl(bench, replace(web, latency=0), 0)
    usage, hits = _crawl(bench, web, DELAY)
    ceiling, rate = log.rate(log.pages(fast_hits)[web.hosts :]), log.steady_rate(log.pages(hits))
    allowed, gaps = min(ceiling, web.hosts / DELAY, THREADS / web.latency), log.gaps(hits)
    print_table(
        ("Crawl", "Pages a second", "Wall time", "CPU", "Peak PSS", "Most in flight"),
        [
            (name, round(speed), f"{run.wall:.1f} s", f"{run.cpu:.1f} s", megabytes(run.pss), log.most_in_flight(each))
            for name, speed, run, each in (
                ("No latency and no delay", ceiling, unhindered, fast_hits),
                (f"{web.latency * 1000:.0f} ms of latency, `--delay {DELAY}`", rate, usage, hits),
            )
        ],
        f"{web.hosts:,} hosts of {web.pages} pages, with `--threads {THREADS} --transport curl`. The rates are for the "
        "steady state, and the first is this machine's ceiling.",
    )
    work = f"{web.hosts:,} slow hosts"
    bench.target(work, f"90% of {allowed:,.0f} pages a second", f"{rate / allowed:.1%}", rate >= 0.9 * allowed)
    bench.target(work, f"No gap under {DELAY} s", f"the shortest is {min(gaps):.4f} s", min(gaps) >= DELAY)
    bench.target(work, "At most 400 MB for all processes", megabytes(usage.pss), usage.pss <= 400e6)


def _crawl(bench: Bench, web: Web, delay: int) -> tuple[Usage, list[log.Hit]]:
    options = ("--same-host", "--delay", str(delay), "--threads", str(THREADS), "--transport", "curl")
    with synthetic.serving(web) as server:
        usage = measure([*PIPECRAWL, "start", *options], seeds_in(bench.folder("wide"), server.seeds))
        hits = server.take()
    bench.expect_same(f"wide: with --delay {delay}", log.names(hits), web.names())
    return usage, hits
