"""The SQL view: runs a read-only query, and shows or downloads its rows."""

from itertools import islice

from flask import render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.api import answers
from pipecrawl.errors import PipecrawlError
from pipecrawl.ui import downloads
from pipecrawl.ui.background import NotReady
from pipecrawl.ui.context import chosen_crawl, console, questions
from pipecrawl.ui.examples import EXAMPLES

QUERY_SECONDS, DOWNLOAD_SECONDS = 10, 60
ROWS_SHOWN = 500
_LONGEST_CELL = 500


def sql(refusal: str | None = None) -> ResponseReturnValue:
    """Only a POST runs a query, unless there is a `refusal`. It needs the token, so another site cannot run one."""
    crawl, folder = chosen_crawl(), console().folder
    examples = {title: text.format(crawl=crawl.id) for title, text in EXAMPLES.items()}
    query = request.form.get("example") or request.form.get("query", next(iter(examples.values())))
    answer: dict[str, object] = {"error": refusal}
    if request.method == "POST" and not refusal:
        try:
            if request.form.get("format") == "csv":
                filled, _ = questions(for_download=True).index_for(query)
                with answers.sql(folder, query, (), DOWNLOAD_SECONDS, filled) as (columns, rows):
                    return downloads.of_rows("query", "csv", columns, rows)
            filled, answer["notes"] = questions().index_for(query)
            with answers.sql(folder, query, (), QUERY_SECONDS, filled) as (columns, rows):
                answer["table"] = columns, [list(map(_cell, row)) for row in islice(rows, ROWS_SHOWN + 1)]
        except NotReady as work:
            answer["work"] = work
        except PipecrawlError as fault:
            answer["error"] = fault.args[0]
    limits = {"seconds": QUERY_SECONDS, "download_seconds": DOWNLOAD_SECONDS, "most": ROWS_SHOWN}
    page = render_template("sql.html", query=query, examples=examples, views=answers.views(folder), **answer, **limits)
    return page, 400 if answer["error"] else 202 if "work" in answer else 200


def _cell(value: object) -> object:
    value = value[:_LONGEST_CELL].hex() if isinstance(value, bytes) else value
    return f"{value[:_LONGEST_CELL]}…" if isinstance(value, str) and len(value) > _LONGEST_CELL else value
