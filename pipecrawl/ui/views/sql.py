"""The SQL view: runs a read-only query, and shows or downloads its rows."""

import contextlib
import tempfile
from itertools import islice

from flask import render_template, request, send_file
from flask.typing import ResponseReturnValue

from pipecrawl.api import answers
from pipecrawl.api.answers import Filled
from pipecrawl.errors import PipecrawlError
from pipecrawl.exports.formats import EXCEL_MARK, csv_lines
from pipecrawl.ui.context import chosen_crawl, console
from pipecrawl.ui.examples import EXAMPLES

QUERY_SECONDS, DOWNLOAD_SECONDS = 10, 60
ROWS_SHOWN = 500
_LONGEST_CELL = 500


def sql() -> ResponseReturnValue:
    """Only a POST runs a query. A POST needs the console's token, so another site cannot run one."""
    crawl = chosen_crawl()
    examples = {title: text.format(crawl=crawl.id) for title, text in EXAMPLES.items()}
    query = request.form.get("example") or request.form.get("query", next(iter(examples.values())))
    table = error = None
    notes = []
    if request.method == "POST":
        try:
            if (index := console().index_for(query, QUERY_SECONDS)) is None:
                notes = ["This query needs index.db, which is being built. Run it again in a moment."]
            elif request.form.get("format") == "csv":
                return _download(query, index.filled)
            else:
                with answers.sql(console().folder, query, (), QUERY_SECONDS, index.filled) as (columns, rows):
                    table = (columns, [list(map(_cell, row)) for row in islice(rows, ROWS_SHOWN + 1)])
                notes = index.notes
        except PipecrawlError as fault:
            error = str(fault)
    limits = {"seconds": QUERY_SECONDS, "download_seconds": DOWNLOAD_SECONDS, "most": ROWS_SHOWN}
    views = answers.views(console().folder)
    page = render_template(
        "sql.html", query=query, table=table, error=error, notes=notes, examples=examples, views=views, **limits
    )
    return page, 400 if error else 200


def _cell(value: object) -> object:
    value = value[:_LONGEST_CELL].hex() if isinstance(value, bytes) else value
    return f"{value[:_LONGEST_CELL]}…" if isinstance(value, str) and len(value) > _LONGEST_CELL else value


def _download(query: str, filled: Filled | None) -> ResponseReturnValue:
    """Writes the whole CSV file before sending it, so a query that fails midway gives an error, not half a file."""
    with contextlib.ExitStack() as on_failure:
        file = on_failure.enter_context(tempfile.TemporaryFile())
        file.write(EXCEL_MARK)
        with answers.sql(console().folder, query, (), DOWNLOAD_SECONDS, filled) as (columns, rows):
            file.writelines(f"{line}\r\n".encode() for line in csv_lines(columns, rows))
        file.seek(0)
        on_failure.pop_all()
    return send_file(file, "text/csv", as_attachment=True, download_name="query.csv")
