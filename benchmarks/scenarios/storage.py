"""Where the CPU time goes. There is only one storage process, so its time for a page limits any number of cores."""

from benchmarks.bench import Bench, Missing, milliseconds, print_table
from benchmarks.scenarios import links, manuals
from benchmarks.servers import nginx, synthetic
from benchmarks.servers.web import LINK_HEAVY
from benchmarks.usage import ROLES


def run(bench: Bench) -> None:
    _crawl_unless_done(bench)
    rows = []
    for work, (usage, times) in sorted(bench.crawls.items()):
        steady = usage.cpu_by_role(times[0], times[-1])
        start_up = sum(usage.cpu_by_role(usage.began, times[0]).values())
        total = sum(steady.values())
        if not steady["storage"]:
            bench.skip(f"storage: the {work} crawl was too short for the kernel's CPU clock")
            continue
        shares = [f"{milliseconds(steady[role] / len(times))} ({steady[role] / total:.0%})" for role in ROLES]
        rows.append((work, len(times), *shares, f"{start_up:.1f} s", round(len(times) / steady["storage"])))
    print_table(
        ("Work", "Pages", *map(str.title, ROLES), "CPU before page 1", "Storage's ceiling, pages a second"),
        rows,
        "CPU time for a page, from /proc, between the first page and the last. The ceiling is the rate at which the "
        "storage process would fill a core; it leaves out waiting for the disk.",
    )


def _crawl_unless_done(bench: Bench) -> None:
    if "manuals" not in bench.crawls:
        try:
            with nginx.serving(bench) as sites:
                manuals.remember(bench, manuals.crawl(bench, sites, "pipecrawl", bench.folder("storage/manuals")))
        except Missing as error:
            bench.skip(f"storage on the manuals: {error}")
    if "links" not in bench.crawls:
        with synthetic.serving(LINK_HEAVY) as server:
            bench.crawls["links"] = links.crawl(bench, server, "pipecrawl")
