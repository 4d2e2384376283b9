"""The `rank` command."""

from pathlib import Path

import click

from pipecrawl.cli.common import crawl_option, existing_dir_option, limit_option, row_options
from pipecrawl.cli.rows import note, print_rows


@click.command()
@limit_option(None)
@row_options
@crawl_option
@existing_dir_option
def rank(limit: int | None, form: str, crawl: int | None, folder: Path) -> None:
    """List the pages by their PageRank, the highest first.

    The damping is 0.85, and the ranks sum to 1. Redirects are followed. Links
    that are nofollow, or that lead to their own page, are left out.

    \b
    Examples:
      pipecrawl rank --limit 20
      pipecrawl rank -o ranks.csv
    """
    from pipecrawl.api import searching

    rows = searching.rank(folder, limit, crawl, note)
    shown = ((url, f"{rank:.8f}", inlinks) for url, rank, inlinks in rows) if form == "table" else rows
    if not print_rows(searching.RankRow._fields, shown, form):
        note("The crawl has no pages.")
