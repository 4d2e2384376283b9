"""What `start`, `resume` and `demo` do after the crawl: print the tree, and choose the exit status."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipecrawl.cli.rows import print_lines
from pipecrawl.cli.stdio import ignoring_closed_pipe

if TYPE_CHECKING:
    from pipecrawl.api.running import Summary


def finish(summary: "Summary", folder: Path, tree: bool) -> None:
    if tree:
        from pipecrawl.api.folder import Folder

        with ignoring_closed_pipe():
            print_lines(Folder(folder).report(summary.crawl))
    if summary.status != "finished":
        raise click.exceptions.Exit(143)  # The console stopped the crawl. The status is the same as for SIGTERM.
    if not summary.pages and not summary._idle:
        raise click.exceptions.Exit(1)
