"""The `audit` command."""

import sys
from pathlib import Path

import click

from pipecrawl.cli.common import FOUND_FAULTS, crawl_option, existing_dir_option, formatted_output
from pipecrawl.cli.rows import note, print_lines, print_rows
from pipecrawl.cli.stdio import ignoring_closed_pipe
from pipecrawl.model.checks import ERROR, WARNING, AuditRow
from pipecrawl.model.text import counted

_FILE = click.Path(path_type=Path)


@click.command()
@formatted_output("table", "csv", "json", "html")
@click.option(
    "--fail-on",
    type=click.Choice([ERROR, WARNING, "never"]),
    default=ERROR,
    help="The findings that give exit status 3. Default: error.",
)
@click.option("--skip", multiple=True, metavar="CHECK", help="Leave out this check. Repeatable.")
@click.option("--baseline", type=_FILE, metavar="FILE", help="Leave out the findings that this file records.")
@click.option("--save-baseline", type=_FILE, metavar="FILE", help="Record today's findings, with exit status 0.")
@crawl_option
@existing_dir_option
def audit(
    form: str,
    fail_on: str,
    skip: tuple[str, ...],
    baseline: Path | None,
    save_baseline: Path | None,
    crawl: int | None,
    folder: Path,
) -> None:
    """Find what is wrong with a site: its links, anchors, titles and more.

    It works from the stored pages, and fetches nothing. For all checks, crawl
    with --check-links and --sitemaps.

    \b
    Examples:
      pipecrawl audit -o report.html
      pipecrawl audit --save-baseline known.txt
      pipecrawl audit --baseline known.txt --skip missing-description

    \b
    Exit status:
      0  no finding of the severity of --fail-on
      1  none so far, but the crawl is incomplete
      3  such findings
    """
    from pipecrawl.api import auditing, output
    from pipecrawl.cli.terminal import page_counter
    from pipecrawl.options.baseline import lines_of

    if baseline and save_baseline:
        raise click.UsageError("--save-baseline records all of today's findings, so it does not go with --baseline.")
    named, known = click.get_current_context().params["output"], baseline or save_baseline
    if named and known and Path(named).resolve() == known.resolve():
        raise click.UsageError(f"{known} is the baseline. Give -o another name.")
    with page_counter() as (tell, progress):
        done = auditing.audit(folder, crawl, skip, baseline, tell, progress)
    if save_baseline:
        with output.file(save_baseline, folder, "text") as out:
            out.writelines(f"{line}\n".encode() for line in lines_of(done.groups, done.pages))
    with ignoring_closed_pipe():
        if form == "html":
            sys.stdout.write(auditing.html_report(done))
        elif form == "table":
            print_lines(auditing.table(done))
        else:
            print_rows(AuditRow._fields, done.rows(), form)
    for line in filter(None, (*done.gaps, done.shortfall, done.summary())):
        note(line)
    if save_baseline:
        note(f"Recorded {counted(len(done.groups), 'finding')} in {save_baseline}.")
    elif fail_on != "never" and (done.count(ERROR) or done.count(fail_on)):
        raise click.exceptions.Exit(FOUND_FAULTS)
    elif done.shortfall:
        raise click.exceptions.Exit(1)
