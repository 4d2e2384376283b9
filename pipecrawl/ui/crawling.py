"""The views that start, watch, stop and resume a crawl."""

from collections.abc import Callable
from functools import partial

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.options.settings import Settings, flag_of, read_options
from pipecrawl.ui import chart, launcher
from pipecrawl.ui.backend import PAGE_SIZE
from pipecrawl.ui.context import NoCrawlYet, chosen_crawl, console, offset, to

blueprint = Blueprint("crawling", __name__)

_NUMBERS = ("max_hops", "max_pages", "max_per_host", "delay")
_HOPS_OFFERED = [*map(str, range(11)), "15", "20", "50"]
_WHOLE_FORM = ""
"""Stands for the field of a mistake that belongs to none."""


@blueprint.route("/", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    values, errors = request.form.to_dict(), {}
    if request.method == "POST":
        errors = _submit(console().launcher.start, ("same_host",))
        if not errors:
            return redirect(url_for("crawling.watch"), 303)
    else:
        for field in ("seeds", "limits"):
            try:
                values[field] = launcher.saved_text(console().folder, field)
            except InputError as error:
                errors[field] = str(error)
    history = console().history()
    latest = max(history, key=lambda row: (row.status == "running", row.id), default=None)
    return _form("start.html", values, errors, latest=latest)


@blueprint.route("/resume", methods=["GET", "POST"])
def resume() -> ResponseReturnValue:
    crawl = chosen_crawl()
    plan = console().plan(crawl.id)
    stored = {name: str(getattr(plan.settings, name)).lower() for name in _NUMBERS}
    stored["delay"] = "" if plan.settings.delay is None else stored["delay"].removesuffix(".0")
    stored["limits"] = launcher.limits_text(plan.limits)
    values, errors = stored, {}
    if request.method == "POST":
        values = request.form.to_dict()
        errors = _submit(partial(console().launcher.resume, crawl.id), ("retry_failed",), stored)
        if not errors:
            return redirect(to("crawling.watch"), 303)
    return _form("resume.html", values, errors, needs_login="login" in plan.needs)


@blueprint.post("/stop")
def stop() -> ResponseReturnValue:
    console().launcher.stop()
    chosen_crawl()
    return redirect(to("crawling.watch"), 303)


@blueprint.get("/watch")
def watch() -> ResponseReturnValue:
    output = console().launcher.output()
    try:
        crawl = chosen_crawl()
    except NoCrawlYet:
        return render_template("empty.html", output=output)
    standing = console().standing(crawl.id)
    if standing is None:
        return render_template("working.html", what="Counting the URLs"), 202
    g.crawl = crawl = standing.overview.crawl
    return render_template(
        "watch.html",
        standing=standing,
        hosts=standing.overview.hosts[offset() : offset() + PAGE_SIZE],
        chart=chart.draw(crawl, standing.growth) if standing.growth else None,
        output=output if output and output.crawl_id in (None, crawl.id) else None,
        stopping=crawl.status == "running" and console().launcher.stopping,
    )


def _submit(
    launch: Callable[[str, str, launcher.Options], None], flags: tuple[str, ...], stored: dict[str, str] | None = None
) -> dict[str, str]:
    """Launches the crawl, or gives the mistakes by field. `stored` is what a resumed crawl keeps by itself."""
    form, kept = request.form, stored or {}
    seeds, limits = form.get("seeds", ""), form.get("limits", kept.get("limits", ""))
    options: dict[str, str | bool] = {name: True for name in flags if name in form}
    options |= {name: text for name in _NUMBERS if (text := form.get(name, "").strip()) not in ("", kept.get(name))}
    checks: list[Callable[[], object]] = [partial(read_options, {name: value}) for name, value in options.items()]
    checks.append(partial(launcher.read_limits, limits))
    if stored is None:
        checks.append(partial(launcher.read_seeds, seeds))
    return _mistakes(*checks) or _mistakes(partial(launch, seeds, limits, options))


def _mistakes(*steps: Callable[[], object]) -> dict[str, str]:
    mistakes = {}
    for step in steps:
        try:
            step()
        except PipecrawlError as error:
            field = getattr(error, "option", None)
            if field in (*_NUMBERS, "seeds", "limits"):
                mistakes[field] = str(error).replace(f"{flag_of(field)} needs", "This needs")
            else:
                mistakes[_WHOLE_FORM] = str(error)
    return mistakes


def _form(template: str, values: dict[str, str], errors: dict[str, str], **more: object) -> tuple[str, int]:
    chosen = values.get("max_hops") or "none"
    hops = sorted({*_HOPS_OFFERED, chosen} - {"none"}, key=lambda text: (len(text), text))
    page = render_template(template, values=values, errors=errors, hops=hops, defaults=Settings, **more)
    return page, 400 if errors and request.method == "POST" else 200
