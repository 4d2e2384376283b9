"""The `duplicates` command."""

from pathlib import Path

import click

from pipecrawl.cli.common import crawl_option, existing_dir_option, row_options
from pipecrawl.cli.rows import note, print_rows
from pipecrawl.model.defaults import DEFAULT_SIMILARITY
from pipecrawl.model.text import counted


@click.command()
@click.option(
    "--similarity",
    type=float,
    default=DEFAULT_SIMILARITY,
    metavar="S",
    help=f"How alike two pages must be, up to 1 for the same text. Default: {DEFAULT_SIMILARITY}.",
)
@row_options
@crawl_option
@existing_dir_option
def duplicates(similarity: float, form: str, crawl: int | None, folder: Path) -> None:
    """List the pages whose main content is the same, or nearly.

    Each group's first row is the page to keep: the canonical one, or else the
    one with the shortest URL. export --unique writes only that page.

    \b
    Examples:
      pipecrawl duplicates
      pipecrawl duplicates --similarity 0.7 -o duplicates.csv
    """
    from pipecrawl.api import searching
    from pipecrawl.cli.terminal import page_counter

    with page_counter() as (tell, progress):
        rows = searching.duplicates(folder, similarity, crawl, tell, progress).rows
    print_rows(searching.Duplicate._fields, rows, form)
    note(f"{counted(len(rows), 'page')} in {counted(rows[-1].group, 'group')}." if rows else "No duplicates.")
