"""The same number of pages from a few hosts and from very many: does the frontier's width cost time?"""

from math import nextafter

from benchmarks.bench import Bench, Failed, megabytes, milliseconds, print_table
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import Web


def run(bench: Bench) -> None:
    few, many = (20, 1000) if bench.quick else (200, 20_000)
    steady = many // 2
    wanted = many + steady  # Seeds go first, so the steady state begins after one page from each host.
    rows, per_page = [], {}
    for hosts in (few, many):
        with synthetic.serving(Web(hosts, children=3)) as server:
            options = ("--same-host", "--threads", "16", "--max-pages", str(wanted))
            usage = measure([*PIPECRAWL, "start", *options], seeds_in(bench.folder(f"hosts/{hosts}"), server.seeds))
            hits = server.take()
        pages = log.pages(hits)
        if not len(pages) == len(log.names(pages)) == wanted or len({hit.host for hit in pages}) != hosts:
            raise Failed(f"the server did not see {wanted:,} different pages, once each, over all {hosts:,} hosts")
        opened_at = {hit.connection: hit.at for hit in reversed(hits)}
        for title, start, end in (
            (f"first {many:,}", nextafter(hits[0].at, 0), pages[many - 1].at),
            (f"last {steady:,}", pages[many - 1].at, pages[-1].at),
        ):
            requests = [hit for hit in hits if start < hit.at <= end]
            count = len(log.pages(requests))
            per_page[hosts], cpu = (end - start) / count, usage.cpu_by_role(start, end)
            rows.append(
                (
                    hosts,
                    title,
                    milliseconds(per_page[hosts]),
                    *(milliseconds(cpu[role] / count) for role in ("storage", "fetchers", "parsers")),
                    len(requests) - count,
                    sum(start < at <= end for at in opened_at.values()),
                )
            )
        bench.progress(f"{hosts:,} hosts: first request after {hits[0].at - usage.began:.1f} s, {megabytes(usage.pss)}")
    print_table(
        ("Hosts", "Pages", "Time a page", "Storage CPU", "Fetcher", "Parser", "robots.txt", "New connections"),
        rows,
        "The last pages are the steady state. With more hosts than idle connections, each page needs a new one.",
    )
    result = f"{milliseconds(per_page[many])} against {milliseconds(per_page[few])}"
    met = per_page[many] <= per_page[few]
    bench.target(f"{many:,} hosts in the frontier", f"No slower a page than {few}, in steady state", result, met)
