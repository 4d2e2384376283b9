"""The Start view: the form that begins a new crawl."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from pipecrawl.errors import InputError
from pipecrawl.options.saved import FILE_NAME
from pipecrawl.ui import launcher
from pipecrawl.ui.context import console
from pipecrawl.ui.forms import WHOLE_FORM, render_form, submit


def start() -> ResponseReturnValue:
    values, errors = request.form.to_dict(), {}
    if request.method == "POST":
        errors = submit(console().launcher.start, ("same_host",))
        if not errors:
            return redirect(url_for("watch"), 303)
    else:
        for field in ("seeds", "limits"):
            try:
                values[field] = launcher.saved_text(console().folder, field)
            except InputError as error:
                errors[field] = str(error)
        try:
            values |= launcher.saved_options(console().folder)
        except InputError as error:
            errors[WHOLE_FORM] = str(error)
    history = console().history()
    latest = max(history, key=lambda row: (row.status == "running", row.id), default=None)
    return render_form("start.html", values, errors, latest=latest, has_saved=(console().folder / FILE_NAME).exists())
