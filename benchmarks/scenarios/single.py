"""One host and one connection: how long the server stands idle between a response and the next request."""

from itertools import pairwise
from statistics import median, quantiles

from benchmarks.bench import Bench, Failed, milliseconds, print_table
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import Web


def run(bench: Bench) -> None:
    pages = 300 if bench.quick else 2000
    rows = []
    for title, size, heavy_every in (
        ("Small pages", pages, 0),
        ("One page in 50 slow to parse", pages, 50),
        ("Every page slow to parse", pages // 5, 1),
    ):
        # The first page links to all the others, so URLs are queued throughout.
        web = Web(hosts=1, pages=size, children=size, heavy_every=heavy_every)
        with synthetic.serving(web) as server:
            free, bound = _idle_times(bench, server, web), _idle_times(bench, server, web, "--threads", "1")
        typical, worst = median(free), quantiles(free, n=100, method="inclusive")[-1]
        rows.append((title, len(free), milliseconds(typical), milliseconds(worst), milliseconds(median(bound))))
        if heavy_every:
            result = f"idle for {milliseconds(typical)}; {milliseconds(median(bound))} if it waits"
            target = "The next request waits for no parse or commit"
            bench.target(f"One connection: {title.lower()}", target, result, typical < median(bound) / 4)
    print_table(
        ("Work", "Gaps", "Median idle", "99th percentile", "Median with --threads 1"),
        rows,
        "Idle time runs from the start of a response to the arrival of the next request. Where there are slow pages, "
        "only the gaps after them count. `--threads 1` waits for each parse by design, so it shows what waiting "
        "costs; the target is met at under a quarter of that. When every page is slow, the bound on unparsed pages "
        "holds fetching to the parser's pace.",
    )


def _idle_times(bench: Bench, server: synthetic.Synthetic, web: Web, *options: str) -> list[float]:
    command = [*PIPECRAWL, "start", "--same-host", "--connections", "1", "--delay", "0", *options]
    measure(command, seeds_in(bench.folder("single"), server.seeds))
    hits = log.pages(server.take())
    if log.names(hits) != web.names() or len(hits) != web.pages:
        raise Failed(f"{len(hits):,} requests for {len(log.names(hits)):,} pages, where there are {web.pages}")
    return [
        later.at - hit.answered_at
        for hit, later in pairwise(hits[1:])  # After the first page, nothing is queued until it is parsed.
        if not web.heavy_every or web.is_heavy(int(hit.target.rpartition("/")[2]))
    ]
