"""The three manuals through `pipecrawl.crawl()`, with and without `follow`, against `pipecrawl.start()`."""

import os
import sys
from statistics import median

from benchmarks.bench import Bench, megabytes, print_table
from benchmarks.running import measure, seeds_in
from benchmarks.servers import log, nginx
from benchmarks.usage import Usage

_OPTIONS = "same_host=True, connections=8, threads=16, proxy='none'"
_PROGRAMS = {
    "start()": f"pipecrawl.start({_OPTIONS})",
    "crawl()": f"for page in pipecrawl.crawl({_OPTIONS}): pass",
    "crawl(follow=lambda link: True)": f"for page in pipecrawl.crawl(follow=lambda link: True, {_OPTIONS}): pass",
}


def run(bench: Bench) -> None:
    runs: dict[str, list[Usage]] = {name: [] for name in _PROGRAMS}
    wanted = None
    with nginx.serving(bench) as server:
        for _ in range(bench.runs or (1 if bench.quick else 3)):
            for name, program in _PROGRAMS.items():
                folder = seeds_in(bench.folder("live"), server.seeds)
                os.sync()
                runs[name].append(measure([sys.executable, "-c", f"import pipecrawl\n{program}"], folder))
                pages = log.names(server.take())
                bench.expect_same(f"live: {name} against start()", pages, wanted := wanted or pages)
    plain, *_, following = runs.values()
    print_table(
        ("Call", "Wall time", "Speed against start()", "Peak PSS"),
        [
            (
                name,
                f"{median(run.wall for run in each):.2f} s",
                f"{_speed(each, plain):.2f}",
                megabytes(max(run.pss for run in each)),
            )
            for name, each in runs.items()
        ],
        f"Medians of {len(plain)} rounds, each with the three calls in turn.",
    )
    speed = _speed(following, plain)
    bench.target("A trivial follow", "At least 75% of the speed", f"{speed:.0%}", speed >= 0.75)


def _speed(runs: list[Usage], plain: list[Usage]) -> float:
    return median(theirs.wall / ours.wall for ours, theirs in zip(runs, plain, strict=True))
