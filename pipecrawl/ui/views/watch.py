"""The Watch view: the live counts, the chart and the hosts of a crawl."""

from flask import g, render_template
from flask.typing import ResponseReturnValue

from pipecrawl.ui import chart
from pipecrawl.ui.backend import PAGE_SIZE
from pipecrawl.ui.context import NoCrawlYet, chosen_crawl, console, offset


def watch() -> ResponseReturnValue:
    output = console().launcher.output()
    try:
        crawl = chosen_crawl()
    except NoCrawlYet:
        return render_template("empty.html", output=output)
    data = console().watch_data(crawl.id)
    if data is None:
        return render_template("working.html", what="Counting the URLs"), 202
    g.crawl = crawl = data.overview.crawl
    return render_template(
        "watch.html",
        data=data,
        hosts=data.overview.hosts[offset() : offset() + PAGE_SIZE],
        chart=chart.draw(crawl, data.growth) if data.growth else None,
        output=output if output and output.crawl_id in (None, crawl.id) else None,
        stopping=crawl.status == "running" and console().launcher.stopping,
    )
