"""What a page costs each process of a crawl on a Dask cluster. Storage and the bridge set the cluster's ceiling."""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.bench import Bench, Missing, print_table
from benchmarks.peers import commands
from benchmarks.running import PIPECRAWL, Command, measure, seeds_in, started
from benchmarks.servers import log, nginx, synthetic
from benchmarks.servers.web import LINK_HEAVY
from benchmarks.usage import cpu_of

_WORKERS = 2
_LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")
_PROCESSES = ("Storage", "Bridge", "Workers", "Scheduler")


class Cluster(NamedTuple):
    address: str
    scheduler: Command
    workers: list[Command]

    def cpu(self) -> tuple[float, float]:
        """The seconds that the workers and the scheduler have used so far."""
        return sum(cpu_of(worker.process.pid) for worker in self.workers), cpu_of(self.scheduler.process.pid)


def run(bench: Bench) -> None:
    if not find_spec("distributed"):
        raise Missing("Dask is not installed: `pip install -e '.[cluster]'`")
    programs: dict[str, tuple[Sequence[str], str]] = {"pipecrawl": (PIPECRAWL, sys.executable)}
    if "baseline" in bench.peers:  # Workers need the coordinator's version, so Dask must be installed beside it too.
        programs["baseline"] = (commands.BASELINE,), str(Path(commands.BASELINE).with_name("python"))
    costs: defaultdict[tuple[str, str], list[list[float]]] = defaultdict(list)
    with ExitStack() as stack:
        works: dict[str, tuple[nginx.Sites | synthetic.Synthetic, int]] = {
            "Manuals": (stack.enter_context(nginx.serving(bench)), 10_000),
            "100 new URLs a page": (stack.enter_context(synthetic.serving(LINK_HEAVY)), 300 if bench.quick else 1500),
        }
        clusters = {
            name: stack.enter_context(_cluster(python, bench.folder(f"cluster/dask-{name}")))
            for name, (_, python) in programs.items()
        }
        # In turns, so that a drift in the machine's speed falls on all alike.
        for _ in range(bench.runs or (1 if bench.quick else 3)):
            for work, (server, pages) in works.items():
                for name, (program, _python) in programs.items():
                    costs[work, name].append(_crawl(bench, program, clusters[name], server, pages))
    _report(bench, costs)


def _crawl(
    bench: Bench, program: Sequence[str], cluster: Cluster, server: nginx.Sites | synthetic.Synthetic, most_pages: int
) -> list[float]:
    """The CPU seconds that each of `_PROCESSES` spent on a page, and then the pages a second."""
    folder = seeds_in(bench.folder("cluster/crawl"), server.seeds)
    speed = ["--connections", str(commands.CONNECTIONS), "--threads", str(commands.THREADS)]
    options = ["--same-host", "--max-pages", str(most_pages), *speed, "--cluster", cluster.address]
    before = cluster.cpu()
    usage = measure([*program, "start", *options], folder)
    remote = [after - earlier for after, earlier in zip(cluster.cpu(), before, strict=True)]
    pages = log.pages(server.take())
    local = usage.cpu_by_role(pages[0].at, pages[-1].at)
    bench.progress(f"{program[0]}: {len(pages):,} pages in {usage.wall:.1f} s")
    return [*(cpu / len(pages) for cpu in (local["storage"], local["fetchers"], *remote)), log.rate(pages)]


def _report(bench: Bench, costs: dict[tuple[str, str], list[list[float]]]) -> None:
    rows, bridges = [], {}
    for (work, name), runs in costs.items():
        *seconds, rates = zip(*runs, strict=True)
        cells = [f"{median(each) * 1000:.2f} ({min(each) * 1000:.2f} to {max(each) * 1000:.2f})" for each in seconds]
        rows.append((work, commands.PEERS.get(name, name), *cells, round(median(rates))))
        bridges[work, name] = median(seconds[_PROCESSES.index("Bridge")])
    print_table(
        ("Work", "Crawler", *_PROCESSES, "Pages a second"),
        rows,
        f"CPU time for a page in milliseconds, with {_WORKERS} workers on this machine: the median and the range. "
        "Storage and the bridge are measured between the first page and the last, and Dask over the whole command.",
    )
    for (work, name), theirs in bridges.items():
        if name == "baseline" and theirs:
            share = bridges[work, "pipecrawl"] / theirs
            bench.target(f"The bridge: {work}", "Half the baseline's CPU a page", f"{share:.0%}", share <= 0.5)


@contextmanager
def _cluster(python: str, folder: Path) -> Iterator[Cluster]:
    with ExitStack() as stack:

        def dask(name: str, *arguments: str) -> Command:
            (folder / name).mkdir()
            return stack.enter_context(started([python, "-m", "dask", *arguments, *_LOOPBACK], folder / name))

        file, scheduler_log = folder / "scheduler.json", folder / "scheduler/stderr.txt"
        scheduler = dask("scheduler", "scheduler", "--port", "0", "--scheduler-file", str(file))
        options = ["--scheduler-file", str(file), "--no-nanny", "--nthreads", "1", "--local-directory", str(folder)]
        workers = [dask(f"worker-{number}", "worker", *options) for number in range(_WORKERS)]
        give_up_at = time.monotonic() + 60
        while scheduler_log.read_text().count("Register worker") < _WORKERS:
            for command in (scheduler, *workers):
                if command.process.poll() is not None or time.monotonic() > give_up_at:
                    raise command.failure("did not start")
            time.sleep(0.1)
        yield Cluster(json.loads(file.read_text())["address"], scheduler, workers)
