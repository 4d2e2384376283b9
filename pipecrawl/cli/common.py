"""Options that several commands share."""

import io
import os
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial, wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from pipecrawl.cli.rows import note

F = TypeVar("F", bound=Callable[..., Any])

FOUND_FAULTS = 3
"""The exit status of `broken` and `audit` when they have found something."""
_SUFFIXES = {".csv": "csv", ".json": "json", ".html": "html", ".htm": "html"}


def folder_option(default: str, help: str) -> Callable[[F], F]:
    return click.option("--dir", "folder", type=_folder, default=default, metavar="DIR", help=help)


def _folder(name: str) -> Path:
    if os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises on a folder that may not be entered)
        raise click.BadParameter(f"{name!r} is a file. Name the folder that holds crawl.db, or is to hold it.")
    return Path(name)


dir_option = folder_option(".", "The working folder. Default: the current one.")
crawl_option = click.option("--crawl", type=int, metavar="N", help="An older crawl instead of the latest.")


select_option = click.option(
    "--select", multiple=True, metavar="CSS", help="Take these elements as the main content. Repeatable."
)
drop_option = click.option("--drop", multiple=True, metavar="CSS", help="Take these elements out. Repeatable.")


def limit_option(default: int | None) -> Callable[[F], F]:
    help = f"List at most N pages. Default: {default or 'all'}."
    return click.option("--limit", type=int, default=default, metavar="N", help=help)


def _output(name: str) -> str:
    if not name:  # A shell variable that is not set would otherwise name the current folder.
        raise click.BadParameter("The name is empty.")
    return name


def output_option(help: str) -> Callable[[F], F]:
    return click.option("-o", "--output", type=_output, metavar="PATH", help=help)


def formatted_output(*forms: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """--format and -o for a command that prints rows. The command gets `form`, and prints to stdout."""
    return partial(_with_output, forms)


def _with_output(forms: tuple[str, ...], command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def printing(form: str | None, output: str | None, folder: Path, **arguments: object) -> None:
        if output in (None, "-"):
            return command(form=form or "table", folder=folder, **arguments)
        from pipecrawl.api.output import file

        suffix = _SUFFIXES.get(Path(output).suffix.lower())
        form = form or (suffix if suffix and suffix in forms else "table")
        ending = None
        with file(Path(output), folder, form) as out, redirect_stdout(io.TextIOWrapper(out, "utf-8")) as text:
            try:
                command(form=form, folder=folder, **arguments)
            except click.exceptions.Exit as status:  # The rows are whole, as when `broken` has found dead links.
                ending = status
            text.detach()
        if ending:
            raise ending
        return None

    choice = click.Choice(forms)
    with_format = click.option("--format", "form", type=choice, help="Default: table, or as the suffix of -o says.")
    return with_format(output_option("Write to this file instead of stdout.")(printing))


row_options = formatted_output("table", "csv", "json")


def existing_dir_option(command: Callable[..., None]) -> Callable[..., None]:
    """--dir for a command that works on stored crawls. A folder of an older format is upgraded first, if it can be."""

    @wraps(command)
    def upgrading(folder: Path, **arguments: object) -> None:
        from pipecrawl.api import answers

        answers.upgrade(folder, note)
        command(folder=folder, **arguments)

    return dir_option(upgrading)
