"""Options that several commands share."""

from pathlib import Path

import click

dir_option = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    metavar="DIR",
    help="The working folder; by default the current one.",
)
crawl_option = click.option("--crawl", type=int, metavar="N", help="An older crawl instead of the latest.")
