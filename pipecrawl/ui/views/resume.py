"""The Resume view: the form that continues a crawl."""

from functools import partial

from flask import redirect, request
from flask.typing import ResponseReturnValue

from pipecrawl.ui import launcher
from pipecrawl.ui.context import chosen_crawl, console, to
from pipecrawl.ui.forms import NUMBER_FIELDS, render_form, submit


def resume() -> ResponseReturnValue:
    crawl = chosen_crawl()
    plan = console().plan(crawl.id)
    stored = {name: str(getattr(plan.settings, name)).lower() for name in NUMBER_FIELDS}
    stored["delay"] = "" if plan.settings.delay is None else stored["delay"].removesuffix(".0")
    stored["limits"] = launcher.limits_text(plan.limits)
    values, errors = stored, {}
    if request.method == "POST":
        values = request.form.to_dict()
        errors = submit(partial(console().launcher.resume, crawl.id), ("retry_failed",), stored)
        if not errors:
            return redirect(to("watch"), 303)
    return render_form("resume.html", values, errors, needs_login="login" in plan.needs)
