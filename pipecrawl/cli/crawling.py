"""The commands that crawl: start, resume and demo."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipecrawl.cli.common import crawl_option, dir_option, folder_option
from pipecrawl.cli.options import CrawlCommand, given
from pipecrawl.cli.rows import note

if TYPE_CHECKING:
    from pipecrawl.api.running import Summary

DEMO_FOLDER = "pipecrawl-demo"


@click.command(cls=CrawlCommand)
@click.argument("urls", nargs=-1, metavar="[URL]...")
@dir_option
def start(urls: tuple[str, ...], folder: Path, tree: bool, quiet: bool, **options: object) -> None:
    """Begin a new crawl of the URLs, or of those in seeds.dat.

    It stops at 100 pages, and 5 a host, unless you give other numbers or bound it another way: with --same-host,
    --max-hops or entries in limits.dat.

    \b
    Examples:
      pipecrawl start https://example.org/ --same-host
      pipecrawl start https://example.org/ --max-hops 2 --exclude '*.pdf'
      pipecrawl start --max-pages 5000 --max-per-host 50
    """
    from pipecrawl.api.running import run_new
    from pipecrawl.cli.terminal import watcher

    with watcher(quiet) as watch:
        summary = run_new(folder, urls, given(options), watch)
    _conclude(summary, folder, tree)


@click.command(cls=CrawlCommand)
@dir_option
@crawl_option
def resume(folder: Path, crawl: int | None, tree: bool, quiet: bool, **options: object) -> None:
    """Continue a crawl after any stop, or with a higher limit.

    The crawl keeps its settings. An option given here replaces the stored value, and --seeds adds to the seeds.

    \b
    Examples:
      pipecrawl resume
      pipecrawl resume --max-pages 1000
      pipecrawl resume --retry-failed
    """
    from pipecrawl.api.running import run_again
    from pipecrawl.cli.terminal import watcher

    with watcher(quiet) as watch:
        summary = run_again(folder, crawl, given(options), watch)
    _conclude(summary, folder, tree)


@click.command()
@folder_option(DEMO_FOLDER, f"Where the crawl goes. Default: {DEMO_FOLDER}.")
def demo(folder: Path) -> None:
    """Crawl a little built-in web. Needs no network."""
    from pipecrawl.api.answers import how_to
    from pipecrawl.api.running import run_new
    from pipecrawl.cli.demo_web import OPTIONS, serving
    from pipecrawl.cli.terminal import watcher

    with serving() as seed, watcher(quiet=False) as watch:
        # The little web is gone afterwards, so the summary's advice to resume would mislead.
        summary = run_new(folder, [seed], OPTIONS, lambda event: watch(event) if isinstance(event, tuple) else None)
    _conclude(summary, folder, tree=True)
    note("")
    note(f"The crawl is in {folder}. Try:")
    for name in ("status", "broken", "ui"):
        note("  " + how_to(name, folder, summary.crawl).replace("pipecrawl", _program(), 1))


def _program() -> str:
    """What to type for this program: a newcomer's virtual environment is often not activated."""
    return sys.argv[0] if Path(sys.argv[0]).stem == "pipecrawl" and not shutil.which("pipecrawl") else "pipecrawl"


def _conclude(summary: "Summary", folder: Path, tree: bool) -> None:
    from pipecrawl.api.folder import Folder

    if tree:
        for line in Folder(folder).report(summary.crawl):
            print(line)
    if summary.status != "finished":
        raise click.exceptions.Exit(143)  # Stopped from the console, which is as good as SIGTERM.
    if not summary.pages and not summary._idle:
        raise click.exceptions.Exit(1)


COMMANDS = [start, resume, demo]
