"""Pages of today's web as seeds. Their links are stored and not followed, so most of the work is their new URLs."""

import os
from contextlib import closing
from statistics import median

from benchmarks import database, wcxb
from benchmarks.bench import Bench, megabytes, milliseconds, print_table
from benchmarks.peers import commands
from benchmarks.running import measure, seeds_in
from benchmarks.servers import log, nginx
from benchmarks.servers.fence import AnsweringFence
from benchmarks.usage import ROLES, Usage

_HOST = "127.99.1.1"


def run(bench: Bench) -> None:
    root = bench.folder("seeds/site")
    for labels, body in wcxb.pages(bench):
        (root / f"{labels.stem}.html").write_bytes(body)
    files = sorted(file.name for file in root.iterdir())
    names = ["pipecrawl", *commands.available(bench, ["baseline", "curl"])]
    runs: dict[str, list[Usage]] = {name: [] for name in names}
    with (
        nginx.serving_sites(bench.folder("seeds/nginx"), {_HOST: f'root "{root}";'}) as server,
        closing(AnsweringFence([_HOST])) as fence,  # A seed that refreshes to another site is followed there.
    ):
        seeds = [f"http://{_HOST}:{server.port}/{file}" for file in files]
        for name in commands.in_turns(bench, names):
            folder = seeds_in(bench.folder(f"seeds/{name}"), seeds)
            os.sync()  # The run before has left pages to be written, which this one should not wait for.
            usage = measure([*commands.whole_sites(name), "--max-hops", "0"], folder, fence.variables)
            pages = log.pages(server.take())
            bench.expect_same(f"seeds: {name}", (hit.target[1:] for hit in pages), files)
            bench.progress(f"{name}: {len(pages):,} pages in {usage.wall:.1f} s")
            runs[name].append(usage)
            if name == "pipecrawl":
                bench.crawls["seeds"] = usage, [hit.at for hit in pages]
    cpu = {name: [usage.cpu_by_role(usage.began, usage.ended) for usage in usages] for name, usages in runs.items()}
    rows = [
        (
            commands.PEERS.get(name, name),
            f"{median(usage.wall for usage in usages):.2f} s",
            *(milliseconds(median(each[role] for each in cpu[name]) / len(files)) for role in ROLES),
            megabytes(max(usage.pss for usage in usages)),
        )
        for name, usages in runs.items()
    ]
    urls, links = (database.count(bench.root / "seeds/pipecrawl", view) for view in ("urls", "links"))
    print_table(
        ("Crawler", "Wall time", *map(str.title, ROLES), "Peak PSS"),
        rows,
        f"Medians for the whole command, and CPU time for each of {len(files):,} pages. "
        f"They have {links:,} links, and {urls:,} URLs are known at the end.",
    )
    if "baseline" in runs:
        share = commands.median_ratio(*([each["storage"] for each in cpu[name]] for name in ("pipecrawl", "baseline")))
        bench.target("Real pages as seeds", "Half the baseline's storage CPU", f"{share:.0%}", share <= 0.5)
