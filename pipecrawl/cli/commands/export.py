"""The `export` command."""

import os
import sys
from pathlib import Path

import click

from pipecrawl.cli.common import crawl_option, drop_option, existing_dir_option, output_option, select_option
from pipecrawl.cli.rows import note
from pipecrawl.model.text import counted

_SUFFIXES = {
    "markdown": ("/", os.sep),
    "mirror": (),
    "jsonl": (".jsonl", ".ndjson"),
    "csv": (".csv",),
    "sitemap": (".xml",),
    "warc": (".warc.gz", ".warc"),
    "graphml": (".graphml",),
}


@click.command()
@click.option("--format", "form", type=click.Choice(list(_SUFFIXES)), help="Default: as the suffix of -o says.")
@output_option("Write to this file or folder instead of stdout.")
@select_option
@drop_option
@click.option("--no-links", is_flag=True, help="Leave the addresses of links and images out of the Markdown.")
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME=CSS",
    help="Add the text of the first element that matches, or with CSS@ATTRIBUTE its attribute. Repeatable.",
)
@click.option("--each", metavar="CSS", help="Write a record for each match, and seek its fields within it.")
@click.option("--changed", is_flag=True, help="Only the pages that diff --content calls added or changed.")
@click.option("--unique", is_flag=True, help="One page of each group of duplicates, and no refresh stubs.")
@click.option("--crawled-only", is_flag=True, help="With graphml: leave out the URLs that are not pages.")
@crawl_option
@existing_dir_option
def export(
    form: str | None,
    output: str | None,
    select: tuple[str, ...],
    drop: tuple[str, ...],
    no_links: bool,
    fields: tuple[str, ...],
    each: str | None,
    changed: bool,
    unique: bool,
    crawled_only: bool,
    crawl: int | None,
    folder: Path,
) -> None:
    """Write a crawl as Markdown files, a mirror, records or an archive.

    \b
      markdown  a folder with a file for each page; exporting again updates it
      mirror    a folder that opens in a browser; crawl with --assets for it
      jsonl     one object a page, with its main content and its metadata
      csv       a row a page, with its URL, title and fields
      sitemap   the pages that a search engine may index
      warc      the responses as a gzipped WARC 1.1 archive
      graphml   the URLs and the links between them

    Nothing is fetched. A page whose copy is gone is left out with a warning.

    \b
    Examples:
      pipecrawl export --format markdown -o docs
      pipecrawl export -o pages.jsonl --changed
      pipecrawl export -o shop.csv --each .item --field link=a@href
    """
    from pipecrawl.api import exporting
    from pipecrawl.cli.terminal import page_counter

    path = None if output in (None, "-") else Path(output)
    form = form or _form_of(output or "")
    if form == "warc" and path is None and sys.stdout.isatty():
        raise click.UsageError("A WARC file is binary, so it is not printed. Name a file, as in: -o site.warc.gz")
    selection = exporting.Selection(select, drop, not no_links)
    options = exporting.Options(form, fields, each, selection, changed, crawl, unique, crawled_only)
    with page_counter() as (warn, progress):
        done = exporting.export(
            folder,
            options,
            path or sys.stdout.buffer,
            lambda cause: warn(f"Warning: {cause} It is left out."),
            progress if path or not sys.stdout.isatty() else None,  # It would be mixed into the records.
        )
    for warning in done.warnings:
        note(f"Warning: {warning}")
    what = ("the link graph of " if form == "graphml" else "") + counted(done.pages, "page")
    what += f" and {counted(done.assets, 'asset')}" if done.assets else ""
    files = ", ".join(f"{count:,} {fate}" for fate, count in done.files.items())
    left_out = f"; {done.left_out:,} left out" if done.left_out else ""
    left_out += f"; {done.repeats:,} skipped as duplicates or refresh stubs" if done.repeats else ""
    note(f"Exported {what}{f' to {path}' if path else ''}{f' ({files})' if files else ''}{left_out}.")
    if path and done.home:
        note(f"To browse it, open {path / done.home}")


def _form_of(output: str) -> str:
    name = f"{output}/" if os.path.isdir(output) else output.lower()  # noqa: PTH112 (Path("") is a folder)
    for form, suffixes in _SUFFIXES.items():
        if name.endswith(suffixes):
            return form
    raise click.UsageError(
        f"Say what to write, with --format {'|'.join(_SUFFIXES)}, or with a name such as -o pages.jsonl or -o docs/"
    )
