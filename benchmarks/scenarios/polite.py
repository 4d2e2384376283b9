"""Many slow hosts, a second between requests to each: how much of what politeness allows is used."""

from benchmarks.bench import Bench, print_table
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
            steady, whole = log.steady_rate(pages) / allowed, len(pages) / usage.wall / allowed
            gaps = log.gaps(hits)
            short, gap = sum(gap < DELAY for gap in gaps), f"{min(gaps):.4f} s"
            title = commands.PEERS.get(name, name)
            rows.append((title, len(pages), f"{steady:.1%}", f"{whole:.1%}", gap, short, log.most_in_flight(hits)))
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
