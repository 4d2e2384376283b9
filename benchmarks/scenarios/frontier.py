"""A crawl of link-heavy pages until ten million URLs are known: does the frontier's size cost time or memory?"""

from benchmarks import database
from benchmarks.bench import Bench, megabytes
from benchmarks.scenarios import scale
from benchmarks.servers import synthetic
from benchmarks.servers.web import LINK_HEAVY


def run(bench: Bench) -> None:
    folder = bench.folder("frontier")
    with synthetic.serving(LINK_HEAVY) as server:
        usage, pages = scale.crawl(bench, server, folder)
    work = f"{len(pages):,} pages, {database.count(folder, 'urls'):,} URLs known"
    first, *_, last = scale.print_rates(work, usage, pages)
    database.print_sizes(folder)
    bench.target(work, "The last tenth at 70% of the rate of the first", f"{last / first:.0%}", last >= 0.7 * first)
    bench.target(work, "At most 500 MB for all processes", megabytes(usage.pss), usage.pss <= 500e6)
