"""The URLs view: a searchable list of every URL that a crawl found."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.model.states import State
from pipecrawl.ui.context import number, questions
from pipecrawl.ui.questions import Filter

_LONGEST_SEARCH = 4096


def urls() -> ResponseReturnValue:
    asking = questions()
    text, state, host = (request.args.get(name, "").strip() for name in ("q", "state", "host"))
    if state and state not in list(State):
        abort(400, f"In this address, state must be one of: {', '.join(State)}.")
    wanted = Filter(text[:_LONGEST_SEARCH], State(state) if state else None, host)
    return render_template("urls.html", wanted=wanted, matches=asking.urls(wanted, number("after") or 0))
