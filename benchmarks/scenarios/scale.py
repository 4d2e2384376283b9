"""A long crawl, and then the commands that have to cope with its database."""

from pathlib import Path

from benchmarks import console, database
from benchmarks.bench import Bench, Failed, megabytes, milliseconds, print_table
from benchmarks.running import PIPECRAWL, measure, seeds_in
from benchmarks.servers import log, synthetic
from benchmarks.servers.web import Web
from benchmarks.usage import Usage

WEB = Web(hosts=50, children=10, menu=10, neighbours=2)
_MORE = 100


def run(bench: Bench) -> None:
    folder = bench.folder("scale")
    with synthetic.serving(WEB) as server:
        usage, pages = crawl(bench, server, folder)
        known = database.count(folder, "urls")
        work = f"{len(pages):,} pages, {known:,} URLs known"
        bench.crawls["scale"] = usage, [hit.at for hit in pages]
        first, *_, last = print_rates(work, usage, pages)
        bench.target(work, "The last tenth at 80% of the rate of the first", f"{last / first:.0%}", last >= 0.8 * first)
        bench.target(work, "At most 400 MB for all processes", megabytes(usage.pss), usage.pss <= 400e6)
        database.print_sizes(folder)

        resume = measure([*PIPECRAWL, "resume", "--max-pages", str(len(pages) + _MORE)], folder)
        hits = server.take()
    if len(log.pages(hits)) != _MORE or len(log.names(hits) - log.names(pages)) != _MORE:
        raise Failed(f"resume was to fetch {_MORE} new pages, but fetched {len(log.pages(hits))}, or old ones")
    wait = hits[0].at - resume.began
    bench.target("On that database", "First request within 3 s of `resume`", f"{wait:.2f} s", wait <= 3)

    report = measure([*PIPECRAWL, "report"], folder)
    with (folder / "stdout.txt").open("rb") as tree:
        lines = sum(1 for _ in tree)
    if lines != database.count(folder, "urls"):
        raise Failed(f"the report has {lines:,} lines for {database.count(folder, 'urls'):,} URLs")
    result, met = f"{report.wall:.1f} s, {megabytes(report.rss)}", report.wall <= 30 and report.rss <= 300e6
    bench.target("On that database", "`report` within 30 s and 300 MB", result, met)

    farthest = database.query(folder, "SELECT url FROM urls ORDER BY hops DESC LIMIT 1")[0][0]
    answers = {"status": measure([*PIPECRAWL, "status"], folder), "why": measure([*PIPECRAWL, "why", farthest], folder)}
    for name, answer in answers.items():
        bench.target("On that database", f"`{name}` within 2 s", f"{answer.wall:.2f} s", answer.wall <= 2)
    commands = {f"resume, for {_MORE} more pages": resume, "report": report, **answers}
    commands["diff"] = measure([*PIPECRAWL, "diff"], folder)
    print_table(
        ("Command", "Wall time", "CPU", "Peak RSS, summed"),
        [(name, f"{each.wall:.2f} s", f"{each.cpu:.2f} s", megabytes(each.rss)) for name, each in commands.items()],
        f"The first request came {wait:.2f} s after `resume` was started.",
    )
    console.time_views(bench, folder)


def crawl(bench: Bench, server: synthetic.Synthetic, folder: Path) -> tuple[Usage, list[log.Hit]]:
    wanted = 2_000 if bench.quick else 100_000
    bench.progress(f"pipecrawl: fetching {wanted:,} pages")
    options = ("--same-host", "--threads", "16", "--max-pages", str(wanted))
    usage = measure([*PIPECRAWL, "start", *options], seeds_in(folder, server.seeds))
    pages = log.pages(server.take())
    if not len(pages) == len(log.names(pages)) == wanted:
        raise Failed(f"{len(pages):,} requests for {len(log.names(pages)):,} pages, where {wanted:,} were wanted")
    return usage, pages


def print_rates(work: str, usage: Usage, pages: list[log.Hit]) -> list[float]:
    """Gives the pages a second in each tenth of the crawl."""
    step = len(pages) // 10
    rates = {end: log.rate(pages[end - step : end]) for end in range(step, len(pages) + 1, step)}
    memory = f"{megabytes(usage.pss)} PSS, {megabytes(usage.rss)} summed RSS"
    rows = []
    for end, rate in rates.items():
        cpu = usage.cpu_by_role(pages[end - step].at, pages[end - 1].at)
        rows.append(
            (end, round(rate), *(milliseconds(cpu[role] / step) for role in ("storage", "fetchers", "parsers")))
        )
    print_table(
        ("Up to page", f"Pages a second over the last {step:,}", "Storage CPU a page", "Fetcher", "Parser"),
        rows,
        f"{work}, on {WEB.hosts} hosts, in {usage.wall:.1f} s. Peak memory of all processes: {memory}. "
        "The parser's work is the same for every page, so its column shows how the machine's own speed drifted.",
    )
    return list(rates.values())
