"""The commands that show a crawl: report, status and sql."""

import textwrap
from pathlib import Path

import click

from pipecrawl.cli.answering import broken, diff, export, forget, why
from pipecrawl.cli.common import crawl_option, dir_option
from pipecrawl.cli.rows import format_option, note, print_lines, print_rows
from pipecrawl.model.states import WORDS, State, Status
from pipecrawl.model.text import counted

_CRAWLS_SHOWN = 10
_HOSTS_SHOWN = 20


@click.command()
@click.option("--all-links", is_flag=True, help="Also print links to URLs that stand elsewhere.")
@crawl_option
@dir_option
def report(all_links: bool, crawl: int | None, folder: Path) -> None:
    """Print the tree of every URL that was found.

    Each URL stands once, beneath the page that first leads to it. One that was
    not crawled has the reason in front. This also brings cache/urls.dat up to
    date.
    """
    from pipecrawl.api import answers
    from pipecrawl.api.folder import Folder

    lines = Folder(folder).report(crawl, all_links)
    try:
        answers.write_url_list(folder)
    except OSError as error:
        note(f"Warning: cache/urls.dat was not brought up to date: {error.strerror or error}.")
    print_lines(lines)


@click.command()
@click.option("--all", "everything", is_flag=True, help="List every crawl and every host.")
@format_option
@crawl_option
@dir_option
def status(everything: bool, form: str, crawl: int | None, folder: Path) -> None:
    """Show the crawls, and counts by state and by host.

    The last column tells why each host stopped or waits. As CSV or JSON, the
    rows are the hosts, all of them.
    """
    from pipecrawl.api import answers

    shown, states, hosts = answers.overview(folder, crawl)
    if form != "table":
        print_rows(answers.HostRow._fields, hosts, form)
        return
    history = answers.history(folder)
    listed = [row for row in history if everything or row in history[-_CRAWLS_SHOWN:] or row.id == shown.id]
    print_rows(
        ["crawl", "status", "started (UTC)", "stopped (UTC)", "pages"],
        [(row.id, row.status, _time(row.started_at), _time(row.stopped_at), row.pages) for row in listed],
    )
    _mention_more(len(history) - len(listed), "older crawl")
    print_lines(["", f"Crawl {shown.id} has found {counted(sum(states.values()), 'URL')}.", ""])
    print_rows(["state", "urls", "meaning"], [(state, count, WORDS[state]) for state, count in states.items()])
    print_lines([""])
    inside = [row for row in hosts if everything or row.reason != WORDS[State.NOT_ALLOWED]]
    count = print_rows(
        ["host", "pages", "limit", "errors", "left", "reason"], inside if everything else inside[:_HOSTS_SHOWN]
    )
    _mention_more(len(inside) - count, "more host")
    _mention_more(len(hosts) - len(inside), "outside host")
    if shown.status == Status.INTERRUPTED:
        note(f"Crawl {shown.id} is unfinished. To go on: {answers.how_to('resume', folder, shown.id)}")


@click.command(context_settings={"allow_extra_args": True})
@click.argument("query", required=False)
@format_option
@dir_option
def sql(query: str | None, form: str, folder: Path) -> None:
    """Run a read-only query, or list the views.

    The views span all crawls; crawl_id tells them apart.

    \b
    Examples:
      pipecrawl sql
      pipecrawl sql "SELECT state, count(*) FROM urls GROUP BY state"
      pipecrawl sql "SELECT url, title FROM pages" --format csv
    """
    from pipecrawl.api import answers

    if click.get_current_context().args:
        raise click.UsageError('Put the query in quotes, as in: pipecrawl sql "SELECT url FROM pages"')
    if query is not None:
        with answers.sql(folder, query) as (columns, rows):
            if not print_rows(columns, rows, form) and form == "table":
                note("No rows.")
        return
    views = [(name, ", ".join(columns)) for name, columns in answers.views(folder).items()]
    if form == "table":
        print_lines(textwrap.fill(f"{name:<11}{columns}", 79, subsequent_indent=" " * 11) for name, columns in views)
    else:
        print_rows(["view", "columns"], views, form)


def _time(stamp: str | None) -> str:
    return stamp[:19].replace("T", " ") if stamp else ""


def _mention_more(number: int, noun: str) -> None:
    if number:
        print_lines([f"... and {counted(number, noun)}; --all lists them."])


COMMANDS: list[click.Command] = [report, status, why, sql, broken, diff, export, forget]
