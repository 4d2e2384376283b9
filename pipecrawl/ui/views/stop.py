"""The target of the Stop button."""

from flask import g, redirect, url_for
from flask.typing import ResponseReturnValue

from pipecrawl.model.states import Status
from pipecrawl.ui.context import chosen_crawl, console


def stop() -> ResponseReturnValue:
    """It stops only the crawl that it names. The button may be on a page that is out of date."""
    crawl = chosen_crawl(running_first=True)
    if crawl.status == Status.RUNNING:
        console().launcher.stop(crawl.id)
    return redirect(url_for("watch", crawl=crawl.id if g.running not in (None, crawl) else g.chosen), 303)
