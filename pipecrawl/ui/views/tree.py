"""The Tree view: one branch of the report's tree."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.ui.context import chosen_crawl, console, offset


def tree() -> ResponseReturnValue:
    under = request.args.get("under") or None
    branch = console().branch(chosen_crawl().id, under, offset())
    if branch is None:
        return render_template("working.html", what="Following the links down to this branch"), 202
    return render_template("tree.html", branch=branch, under=under, skipped=offset())
