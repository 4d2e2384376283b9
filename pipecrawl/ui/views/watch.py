"""The Watch view: the live counts, the warnings, the chart and the hosts of a crawl."""

from flask import g, render_template
from flask.typing import ResponseReturnValue

from pipecrawl.model.states import Status
from pipecrawl.ui import chart, runs
from pipecrawl.ui.context import chosen_crawl, console, questions, screenful

_MOST_WARNINGS = 20


def watch() -> ResponseReturnValue:
    chosen_crawl(running_first=True)
    data, run = questions().watch(), runs.latest(console().folder)
    g.crawl = crawl = data.overview.crawl
    if not run.is_latest_of(crawl):
        run = runs.Run()
    elif crawl.status == Status.INTERRUPTED and not (crawl.stopped_at or run.error):
        run.error = f"Its process was killed, or has crashed. Nothing is lost. Its output is in {runs.LOG}."
    return render_template(
        "watch.html",
        data=data,
        error=run.error,
        warnings=[*list(dict.fromkeys(run.warnings))[-_MOST_WARNINGS:], *data.warnings],
        hosts=screenful(data.overview.hosts),
        chart=chart.draw(crawl, data.growth) if data.growth else None,
        stopping=crawl.status == Status.RUNNING and console().launcher.is_stopping(crawl.id),
    )
