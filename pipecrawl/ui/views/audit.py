"""The Audit view: the counts by check, the findings of one check, or the pages that have one finding."""

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from pipecrawl.api import auditing
from pipecrawl.model.checks import Check
from pipecrawl.ui import downloads
from pipecrawl.ui.context import chosen_crawl, questions, screenful


def audit() -> ResponseReturnValue:
    crawl, form, name = chosen_crawl(), downloads.wanted("html", "csv", "json"), request.args.get("check")
    if name and name not in list(Check):
        abort(400, f"In this address, check must be one of: {', '.join(Check)}.")
    asking = questions(for_download=bool(form))
    (done, _, to_fix), notes = asking.findings()
    if form:
        return downloads.of_lines(f"audit-{crawl.id}", form, auditing.lines(done, {"format": form}))
    if not name:
        return render_template("audit.html", audit=done, to_fix=to_fix, notes=notes)
    check, url = Check(name), request.args.get("url")
    groups = done.by_check.get(check, [])
    groups = [group for group in groups if group.url == url] if url else groups
    if url and groups:
        total, shown = len(groups[0].findings), [groups[0]._replace(findings=screenful(groups[0].findings))]
    else:
        total, shown = len(groups), screenful(groups)
    shown = [group for group in shown if group.findings]
    seen = asking.seen(group.url for group in shown)
    return render_template("findings.html", check=check, url=url, groups=shown, total=total, seen=seen)
