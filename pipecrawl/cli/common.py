"""Options that several commands share."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from pipecrawl.cli.rows import note

F = TypeVar("F", bound=Callable[..., Any])


def folder_option(default: str, help: str) -> Callable[[F], F]:
    return click.option("--dir", "folder", type=_folder, default=default, metavar="DIR", help=help)


def _folder(name: str) -> Path:
    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on a folder that may not be entered)
        raise click.BadParameter(f"{name!r} is a file. Name the folder that holds crawl.db, or is to hold it.")
    return Path(name)


dir_option = folder_option(".", "The working folder. Default: the current one.")
crawl_option = click.option("--crawl", type=int, metavar="N", help="An older crawl instead of the latest.")


def existing_dir_option(command: Callable[..., None]) -> Callable[..., None]:
    """--dir for a command that works on stored crawls. A folder of an older format is upgraded first, if it can be."""

    @wraps(command)
    def upgrading(folder: Path, **arguments: object) -> None:
        from pipecrawl.api import answers

        answers.upgrade(folder, note)
        command(folder=folder, **arguments)

    return dir_option(upgrading)
