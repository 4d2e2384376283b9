"""The Diff view: the pages that differ between two crawls."""

from collections import Counter

from flask import render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.errors import InputError
from pipecrawl.ui.backend import PAGE_SIZE
from pipecrawl.ui.context import chosen_crawl, console, number, offset


def diff() -> ResponseReturnValue:
    new, old, kind = chosen_crawl().id, number("old"), request.args.get("change")
    try:
        changes = console().changes(old, new)
    except InputError as error:
        return render_template("diff.html", old=old, error=str(error)), 400
    if changes is None:
        return render_template("working.html", what="Comparing the crawls"), 202
    listed = [row for row in changes if row.change == kind] if kind else changes
    counts = Counter(row.change for row in changes)
    rows = listed[offset() : offset() + PAGE_SIZE]
    return render_template("diff.html", old=old, kind=kind, counts=counts, rows=rows, total=len(listed))
