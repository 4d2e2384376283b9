"""The views that look through a crawl: the tree, the list of URLs, and one URL."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.api import answers
from pipecrawl.errors import PipecrawlError
from pipecrawl.model.states import State
from pipecrawl.ui.backend import Filter
from pipecrawl.ui.context import chosen_crawl, console, number, offset

blueprint = Blueprint("exploring", __name__)

_LONGEST_SEARCH = 4096


@blueprint.get("/tree")
def tree() -> ResponseReturnValue:
    under = request.args.get("under") or None
    branch = console().branch(chosen_crawl().id, under, offset())
    if branch is None:
        return render_template("working.html", what="Following the links down to this branch"), 202
    return render_template("tree.html", branch=branch, under=under, skipped=offset())


@blueprint.get("/urls")
def urls() -> ResponseReturnValue:
    crawl = chosen_crawl()
    text, state, host = (request.args.get(name, "").strip() for name in ("q", "state", "host"))
    if state and state not in list(State):
        abort(400, f"In this address, state must be one of: {', '.join(State)}.")
    wanted = Filter(text[:_LONGEST_SEARCH], State(state) if state else None, host)
    return render_template("urls.html", wanted=wanted, matches=console().search(crawl.id, wanted, number("after") or 0))


@blueprint.get("/url")
def url() -> ResponseReturnValue:
    crawl, show = chosen_crawl(), request.args.get("show")
    try:
        story = answers.story(console().folder, request.args.get("url", ""), crawl.id)
    except PipecrawlError as error:
        abort(404, str(error))
    page = console().page(crawl.id, story.url)
    if show not in ("in", "out", "source"):
        show = "out" if page else "in"
    links = {way: console().links(crawl.id, story.url, way, offset() if way == show else 0) for way in ("out", "in")}
    source = problem = None
    if show == "source" and page:
        try:
            source = console().source(page)
        except PipecrawlError as error:
            problem = str(error)
    return render_template(
        "url.html",
        story=story,
        page=page,
        show=show,
        links=links,
        redirects=console().redirects_to(crawl.id, story.url),
        source=source,
        problem=problem,
    )
