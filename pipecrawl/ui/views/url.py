"""The view of one URL: what became of it, its links and its cached source."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.api import answers
from pipecrawl.errors import PipecrawlError
from pipecrawl.ui.context import chosen_crawl, console, offset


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
