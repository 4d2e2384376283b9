"""The target of the Stop button."""

from flask import redirect
from flask.typing import ResponseReturnValue

from pipecrawl.ui.context import chosen_crawl, console, to


def stop() -> ResponseReturnValue:
    console().launcher.stop()
    chosen_crawl()
    return redirect(to("watch"), 303)
