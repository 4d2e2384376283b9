"""The `sql` command."""

import textwrap
from pathlib import Path

import click

from pipecrawl.cli.common import existing_dir_option, row_options
from pipecrawl.cli.rows import note, print_lines, print_rows


@click.command(context_settings={"allow_extra_args": True})
@click.argument("query", required=False)
@row_options
@existing_dir_option
def sql(query: str | None, form: str, folder: Path) -> None:
    """Run a read-only query, or list the views.

    The views span all crawls; crawl_id tells them apart.

    \b
    Examples:
      pipecrawl sql
      pipecrawl sql "SELECT state, count(*) FROM urls GROUP BY state"
      pipecrawl sql "SELECT url, title FROM pages" --format csv
    """
    from pipecrawl.api import answers, long_answers
    from pipecrawl.cli.terminal import page_counter

    if click.get_current_context().args:
        raise click.UsageError('Put the query in quotes, as in: pipecrawl sql "SELECT url FROM pages"')
    if query is not None:
        with page_counter() as (tell, progress):
            columns, rows = long_answers.sql(folder, query, (), tell, progress)
        if not print_rows(columns, rows, form) and form == "table":
            note("No rows.")
        return
    views = [(name, ", ".join(columns)) for name, columns in answers.views(folder).items()]
    if form == "table":
        print_lines(textwrap.fill(f"{name:<11}{columns}", 79, subsequent_indent=" " * 11) for name, columns in views)
    else:
        print_rows(["view", "columns"], views, form)
