"""Running an audit. For the command line and `Folder`; not part of the Python API."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from pipecrawl.analysis import audit as checks
from pipecrawl.analysis.audit.site import Site
from pipecrawl.analysis.derived import Indexer
from pipecrawl.api import indexing
from pipecrawl.api.progress import ShowLine
from pipecrawl.errors import InputError
from pipecrawl.model.checks import Check
from pipecrawl.options.baseline import Baseline
from pipecrawl.reports import broken
from pipecrawl.reports.audit import Audit, table
from pipecrawl.reports.audit_gaps import gaps
from pipecrawl.store import crawls
from pipecrawl.store.database import open_reader

__all__ = ["Audit", "audit", "html_report", "table"]


def audit(
    folder: Path,
    crawl: int | None = None,
    skip: Iterable[str] = (),
    baseline: Path | None = None,
    tell: ShowLine = lambda line: None,
    progress: ShowLine | None = None,
) -> Audit:
    """`tell` gets any notes about index.db."""
    skipped, known = list(dict.fromkeys(map(_check, skip))), Baseline(baseline) if baseline else None

    def run(indexer: Indexer) -> Audit:
        site = Site(db, found.id, indexer)
        groups = [group for group in checks.groups(site) if group.check not in skipped]
        new = groups
        if known:
            left = (group._replace(findings=[each for each in group.findings if each not in known]) for group in groups)
            new = [group for group in left if group.findings]
        about = found.id, found.started_at, site.seeds, len(site.audited)
        return Audit(*about, new, skipped, len(groups) - len(new), list(gaps(site)), broken.shortfall(db, found.id))

    with open_reader(folder) as db:
        found = crawls.find(db, crawl)
        return indexing.run(folder, run, tell, progress)


def html_report(audit: Audit) -> str:
    from pipecrawl.reports import audit_html  # Slow to import.

    return audit_html.render(audit)


def _check(name: str) -> Check:
    if name in list(Check):
        return Check(name)
    similar = get_close_matches(str(name), list(map(str, Check)), 1)
    advice = f"Did you mean {similar[0]}?" if similar else f"The checks are {', '.join(Check)}."
    raise InputError(f"--skip: there is no check named {name!r}. {advice}", "skip")
