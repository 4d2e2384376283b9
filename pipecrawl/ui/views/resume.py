"""The Resume view: the form that continues a crawl."""

from flask import redirect, request
from flask.typing import ResponseReturnValue

from pipecrawl.ui.context import chosen_crawl, console, to
from pipecrawl.ui.forms import CrawlForm


def resume(refusal: str | None = None) -> ResponseReturnValue:
    """With a `refusal`, the form is only shown again."""
    crawl = chosen_crawl()
    form = CrawlForm("resume", console().plan(crawl.id))
    if request.method == "POST" and not refusal and form.send(crawl.id):
        return redirect(to("watch"), 303)
    return form.render("resume.html", refusal=refusal)
