"""The Tree view: one branch of the report's tree."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.ui.context import offset, questions


def tree() -> ResponseReturnValue:
    under = request.args.get("under") or None
    return render_template("tree.html", branch=questions().branch(under, offset()), under=under, skipped=offset())
