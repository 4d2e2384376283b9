"""Search, rank and duplicates on 100,000 made-up pages with a million links."""

from random import Random
from statistics import median

import pipecrawl
from benchmarks import database
from benchmarks.bench import Bench, megabytes, milliseconds, print_table
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.scenarios.search import timed
from benchmarks.servers import synthetic
from benchmarks.servers.web import Web, word

_COMMANDS = {
    "First search": ("search", word(100)),
    "Next search": ("search", word(100)),
    "rank": ("rank",),
    "duplicates": ("duplicates",),
    "First query of `contents`": ("sql", "SELECT count(*) FROM contents"),
}


def run(bench: Bench) -> None:
    folder = bench.folder("corpus")
    with synthetic.serving(Web(hosts=10, pages=100 if bench.quick else 10_000, citations=10, words=500)) as server:
        bench.progress("pipecrawl: fetching the corpus")
        usages = {
            "Crawl": measure([*PIPECRAWL, "start", "--same-host", "--threads", "16"], seeds_in(folder, server.seeds))
        }
    for name, arguments in _COMMANDS.items():
        usages[name] = measure([*PIPECRAWL, *arguments], folder)
        if name == "First search":
            size = (folder / "index.db").stat().st_size
    work = f"{database.count(folder, 'pages'):,} pages, {database.count(folder, 'links'):,} links"
    print_table(
        ("Command", "Wall time", "CPU", "Peak PSS"),
        [(name, f"{each.wall:.1f} s", f"{each.cpu:.1f} s", megabytes(each.pss)) for name, each in usages.items()],
        f"{work}. After the first search, index.db takes {megabytes(size)}.",
    )
    memory = max(usages[name].pss for name in _COMMANDS)
    bench.target(work, "`rank` within 30 s", f"{usages['rank'].wall:.1f} s", usages["rank"].wall < 30)
    bench.target(work, "Each command under 500 MB", megabytes(memory), memory < 500e6)

    random, opened = Random(1), pipecrawl.open(folder)
    kinds = {
        "One to three words of any frequency": [
            " ".join(word(int(10 ** random.uniform(0, 4))) for _ in range(random.randint(1, 3))) for _ in range(200)
        ],
        "One to three words that every page has": [" ".join(map(word, range(count))) for count in (1, 2, 3)],
        "A phrase of two such words": [f'"{word(first)} {word(first + 1)}"' for first in range(3)],
    }
    timed(opened, word(100))  # The first one imports the modules.
    times = {kind: [timed(opened, query) for query in queries] for kind, queries in kinds.items()}
    rows = [(kind, len(each), milliseconds(median(each)), milliseconds(max(each))) for kind, each in times.items()]
    print_table(("Query", "Count", "Median", "Slowest"), rows, "`Folder.search`, with ten results and their snippets.")
    for kind, each in times.items():
        bench.target(work, f"Under 200 ms: {kind.lower()}", milliseconds(max(each)), max(each) < 0.2)
