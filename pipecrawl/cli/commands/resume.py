"""The `resume` command."""

from pathlib import Path

import click

from pipecrawl.cli.common import crawl_option, dir_option
from pipecrawl.cli.crawl_result import finish
from pipecrawl.cli.options import CrawlCommand, typed_options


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
        summary = run_again(folder, crawl, typed_options(options), watch)
    finish(summary, folder, tree)
