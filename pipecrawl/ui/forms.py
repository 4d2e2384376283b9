"""Checking, submitting and rendering the Start and Resume forms."""

from collections.abc import Callable
from functools import partial

from flask import render_template, request

from pipecrawl.errors import PipecrawlError
from pipecrawl.options.definition import read_option
from pipecrawl.options.settings import OPTIONS, Settings
from pipecrawl.ui import launcher

NUMBER_FIELDS = ("max_hops", "max_pages", "max_per_host", "delay")
_HOPS_OFFERED = [*map(str, range(11)), "15", "20", "50"]
WHOLE_FORM = ""
"""The key of a mistake that belongs to no single field."""


def submit(
    launch: Callable[[str, str, launcher.Options], None], flags: tuple[str, ...], stored: dict[str, str] | None = None
) -> dict[str, str]:
    """Launches the crawl, or returns an error message for each wrong field.

    For Resume, `stored` holds the crawl's current values. A field that still has that value is not passed on.
    """
    form, kept = request.form, stored or {}
    seeds, limits = form.get("seeds", ""), form.get("limits", kept.get("limits", ""))
    options: dict[str, str | bool] = {name: name in form for name in flags if name in form or OPTIONS[name].stored}
    options |= {
        name: text for name in NUMBER_FIELDS if (text := form.get(name, "").strip()) not in ("", kept.get(name))
    }
    checks: list[Callable[[], object]] = [
        partial(read_option, OPTIONS, name, value, "This") for name, value in options.items()
    ]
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
            mistakes[field if field in (*NUMBER_FIELDS, "seeds", "limits") else WHOLE_FORM] = str(error)
    return mistakes


def render_form(template: str, values: dict[str, str], errors: dict[str, str], **more: object) -> tuple[str, int]:
    chosen = values.get("max_hops") or "none"
    hops = sorted({*_HOPS_OFFERED, chosen} - {"none"}, key=lambda text: (len(text), text))
    page = render_template(template, values=values, errors=errors, hops=hops, defaults=Settings, **more)
    return page, 400 if errors and request.method == "POST" else 200
