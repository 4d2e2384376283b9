"""The audit of the three manuals against their crawl, and of ten times as many pages."""

from pathlib import Path
from statistics import median

from benchmarks import database
from benchmarks.bench import Bench, megabytes, print_table
from benchmarks.running import PIPECRAWL, measure
from benchmarks.scenarios import manuals
from benchmarks.servers import nginx
from benchmarks.usage import Usage

_TIMES = 10


def run(bench: Bench) -> None:
    runs: dict[str, list[Usage]] = {
        name: [] for name in ("Crawl", "Audit", "Second audit", f"{_TIMES} times the pages")
    }
    crawls, firsts, seconds, large = runs.values()
    many = _crawl_many(bench)
    with nginx.serving(bench) as server:
        for _ in range(bench.runs or (1 if bench.quick else 3)):
            folder, usage, _ = manuals.crawl(bench, server, "pipecrawl", bench.folder("audit/manuals"))
            crawls.append(usage)
            firsts.append(_audit(folder))
            seconds.append(_audit(folder))
            (many / "index.db").unlink(missing_ok=True)
            large.append(_audit(many))
    print_table(
        ("Work", "Wall time", "CPU", "Peak PSS"),
        [
            (name, f"{_wall(each):.2f} s", f"{median(run.cpu for run in each):.1f} s", megabytes(_memory(each)))
            for name, each in runs.items()
        ],
        f"Medians of {len(crawls)} rounds, with {database.count(folder, 'pages'):,} and "
        f"{database.count(many, 'pages'):,} pages. Each audit writes the HTML report.",
    )
    ratio = median(audit.wall / crawl.wall for audit, crawl in zip(firsts, crawls, strict=True))
    bench.target("Audit of the manuals", "No longer than their crawl", f"{ratio:.2f} times", ratio <= 1)
    ratio = median(more.wall / audit.wall for more, audit in zip(large, firsts, strict=True))
    bench.target("Ten times the pages", "About ten times as long", f"{ratio:.1f} times", ratio <= 12)
    bench.target("Ten times the pages", "Under 400 MB", megabytes(_memory(large)), _memory(large) < 400e6)


def _crawl_many(bench: Bench) -> Path:
    """Each manual is served on ten hosts. A filter puts the host into the text, so that no two pages are the same."""
    roots = [] if bench.quick else [root for root in nginx.MANUALS.values() if root.exists()]
    marking = 'sub_filter " the " " $server_addr "; sub_filter_once off;'
    sites = {
        f"127.98.{copy}.{at + 1}": f'root "{root}"; {marking}'
        for copy in range(_TIMES)
        for at, root in enumerate(roots)
    }
    with nginx.serving_sites(bench.folder("audit/nginx"), sites) if sites else nginx.serving(bench) as server:
        return manuals.crawl(bench, server, "pipecrawl", bench.folder("audit/many")).folder


def _audit(folder: Path) -> Usage:
    return measure([*PIPECRAWL, "audit", "--fail-on", "never", "-o", "report.html"], folder)


def _wall(runs: list[Usage]) -> float:
    return median(run.wall for run in runs)


def _memory(runs: list[Usage]) -> int:
    return max(run.pss for run in runs)
