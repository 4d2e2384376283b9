"""The Broken view: the failed URLs, and the pages that link to them."""

from flask import render_template
from flask.typing import ResponseReturnValue

from pipecrawl.ui.context import chosen_crawl, console, offset


def broken() -> ResponseReturnValue:
    failures = console().failures(chosen_crawl().id, offset())
    if failures is None:
        return render_template("working.html", what="Collecting the broken links"), 202
    return render_template("broken.html", failures=failures)
