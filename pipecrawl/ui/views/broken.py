"""The Broken view: the failed URLs, and the pages that link to them."""

from flask import render_template
from flask.typing import ResponseReturnValue

from pipecrawl.api import long_answers
from pipecrawl.ui import downloads
from pipecrawl.ui.context import chosen_crawl, console, offset, questions


def broken() -> ResponseReturnValue:
    crawl = chosen_crawl()
    if form := downloads.wanted("csv", "json"):
        links = long_answers.broken_links(console().folder, crawl.id).links
        return downloads.of_rows(f"broken-{crawl.id}", form, long_answers.BrokenLink._fields, links)
    failures, gaps = questions().failures(offset())
    return render_template("broken.html", failures=failures, gaps=gaps)
