"""What a crawl costs before its first page and after its last."""

from statistics import median

from benchmarks.bench import Bench, Failed, print_table
from benchmarks.peers import commands
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import Web
from benchmarks.usage import Usage

WEB = Web(hosts=1, pages=3)
_START, _RESUME = "A crawl of three pages", "`resume` with nothing to do"


def run(bench: Bench) -> None:
    programs = {"pipecrawl": PIPECRAWL} | ({"baseline": (commands.BASELINE,)} if "baseline" in bench.peers else {})
    runs: dict[tuple[str, str], list[Usage]] = {(work, name): [] for work in (_START, _RESUME) for name in programs}
    with synthetic.serving(WEB) as server:
        # In turns, so that a drift in the machine's speed falls on all alike.
        for _ in range(bench.runs or (1 if bench.quick else 11)):
            for name, program in programs.items():
                folder = seeds_in(bench.folder(f"startup/{name}"), server.seeds)
                runs[_START, name].append(measure([*program, "start"], folder))
                bench.expect_same(f"startup: the pages of {name}", log.names(server.take()), WEB.names())
                runs[_RESUME, name].append(measure([*program, "resume"], folder))
                if server.take():
                    raise Failed(f"{name} made a request on resuming a finished crawl")
    rows, medians = [], {}
    for (work, name), usages in runs.items():
        walls = [usage.wall for usage in usages]
        medians[work, name] = median(walls)
        wall = f"{median(walls):.2f} s ({min(walls):.2f} to {max(walls):.2f})"
        rows.append((work, commands.PEERS.get(name, name), wall, f"{median(usage.cpu for usage in usages):.2f} s"))
    print_table(("Work", "Crawler", "Wall time", "CPU"), rows, "Medians, for the whole command with all its processes.")
    for work in (_START, _RESUME) if "baseline" in programs else ():
        share = medians[work, "pipecrawl"] / medians[work, "baseline"]
        bench.target(work, "At most 60% of the baseline's time", f"{share:.0%}", share <= 0.6)
