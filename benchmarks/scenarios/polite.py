"""Many slow hosts, a second between requests to each: how much of what politeness allows is used."""

from itertools import accumulate, pairwise

from benchmarks.bench import Bench, Failed, print_table
from benchmarks.peers import commands
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import Web

DELAY, THREADS = 1, 64


def run(bench: Bench) -> None:
    web = Web(hosts=20 if bench.quick else 200, pages=5 if bench.quick else 25, menu=5, latency=0.1)
    # Scrapy counts a request that waits out its delay as one in flight, so the same 64 would starve it.
    scrapy_slots = 3 * web.hosts
    crawlers = {"pipecrawl": [*PIPECRAWL, "start", "--same-host", "--delay", str(DELAY), "--threads", str(THREADS)]}
    if commands.available(bench, ["scrapy"]):
        crawlers["scrapy"] = commands.script("scrapy", scrapy_slots, 1, DELAY)
    allowed, rows = web.hosts / DELAY, []
    with synthetic.serving(web) as server:
        for name, command in crawlers.items():
            usage = measure(command, seeds_in(bench.folder(f"polite/{name}"), server.seeds), commands.variables(name))
            hits = server.take()
            if not bench.expect_same(f"polite: {name}", log.names(hits), web.names()):
                continue
            pages = log.pages(hits)
            steady, whole = _steady_rate(pages) / allowed, len(pages) / usage.wall / allowed
            gaps = [later.at - hit.at for each in _by_host(hits) for hit, later in pairwise(each)]
            short, gap = sum(gap < DELAY for gap in gaps), f"{min(gaps):.4f} s"
            title = commands.PEERS.get(name, name)
            rows.append((title, len(pages), f"{steady:.1%}", f"{whole:.1%}", gap, short, _most_in_flight(hits)))
            if name == "pipecrawl":
                work = f"{web.hosts} hosts, {web.latency * 1000:.0f} ms latency, `--delay {DELAY} --threads {THREADS}`"
                result = f"{steady:.1%} in steady state, {whole:.1%} over the whole run"
                bench.target(work, f"90% of {allowed:.0f} pages a second, in steady state", result, steady >= 0.9)
                bench.target(work, f"No gap under {DELAY} s", f"the shortest is {gap}", not short)
    print_table(
        ("Crawler", "Pages", "Steady state", "Whole run", "Shortest gap", "Gaps too short", "Most in flight"),
        rows,
        f"Shares are of {allowed:.0f} pages a second. The steady state lasts while every host has begun and none has "
        "run out of pages; the whole run includes start-up and robots.txt. Gaps are between arrivals at the server, "
        f"robots.txt included. Scrapy has CONCURRENT_REQUESTS={scrapy_slots}, since that counts waiting requests too.",
    )


def _by_host(hits: list[log.Hit]) -> list[list[log.Hit]]:
    hosts: dict[str, list[log.Hit]] = {}
    for hit in hits:
        hosts.setdefault(hit.host, []).append(hit)
    return list(hosts.values())


def _steady_rate(pages: list[log.Hit]) -> float:
    """Counts whole gaps for each host, since requests come in waves that a window's edge would cut."""
    hosts = _by_host(pages)
    start, end = max(each[0].at for each in hosts), min(each[-1].at for each in hosts)
    if start >= end:
        raise Failed("one host was finished before another was begun, so there was no steady state")
    total = 0.0
    for each in hosts:
        gaps = [later.at - hit.at for hit, later in pairwise(each) if later.at > start and hit.at < end]
        total += len(gaps) / sum(gaps)
    return total


def _most_in_flight(hits: list[log.Hit]) -> int:
    changes = sorted(change for hit in hits for change in ((hit.at, 1), (hit.answered_at, -1)))
    return max(accumulate(step for _, step in changes))
