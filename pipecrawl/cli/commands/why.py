"""The `why` command."""

import sys
from pathlib import Path

import click

from pipecrawl.cli.common import crawl_option, existing_dir_option
from pipecrawl.cli.rows import fitted, print_lines


@click.command()
@click.argument("url")
@crawl_option
@existing_dir_option
def why(url: str, crawl: int | None, folder: Path) -> None:
    """Explain what became of a URL.

    Prints its state and the cause, the links that lead to it from a seed, and
    its state in the other crawls. Any spelling of the URL will do. The exit
    status is 1 if no crawl has seen it.
    """
    from pipecrawl.api import answers

    print_lines(fitted(line, sys.stdout) for line in answers.story(folder, url, crawl).lines())
