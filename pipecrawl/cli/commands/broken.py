"""The `broken` command."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from pipecrawl.cli.common import FOUND_FAULTS, crawl_option, existing_dir_option, row_options
from pipecrawl.cli.rows import fitted, note, print_lines, print_rows, screen_of
from pipecrawl.cli.stdio import ignoring_closed_pipe
from pipecrawl.model.text import counted


@click.command()
@row_options
@crawl_option
@existing_dir_option
def broken(form: str, crawl: int | None, folder: Path) -> None:
    """List the broken links, and the pages that have them.

    A link is dead after 404, 410, a redirect loop or an unknown host name, and
    unverified after any other failure. Crawl with --check-links to include
    other sites, images, scripts and styles.

    \b
    Exit status:
      0  no dead link
      1  no dead link so far, but the crawl is incomplete
      3  dead links
    """
    from pipecrawl.api import long_answers

    verdicts: Counter[str] = Counter()
    found = long_answers.broken_links(folder, crawl)

    def tallied() -> Iterator[long_answers.BrokenLink]:
        for link in found.links:
            verdicts[link.verdict] += 1
            yield link

    with ignoring_closed_pipe():
        if form == "table" and screen_of(sys.stdout):
            print_lines(fitted(line, sys.stdout) for line in long_answers.grouped(tallied()))
        else:
            print_rows(long_answers.BrokenLink._fields, tallied(), form)
    # After `broken | head`, the exit status still depends on the links that were not printed.
    verdicts.update(link.verdict for link in found.links)
    note(f"{counted(verdicts['dead'], 'dead link')}, {verdicts['unverified']:,} unverified.")
    for line in filter(None, (*found.gaps, found.shortfall)):
        note(line)
    if verdicts["dead"] or found.shortfall:
        raise click.exceptions.Exit(FOUND_FAULTS if verdicts["dead"] else 1)
