"""The audit's checks. Each family is one file with a function `check`, which asks a `Site` and yields findings.

A check calls something an error only if it is sure. What is doubtful is a warning.
"""

from collections import defaultdict
from collections.abc import Iterator

from pipecrawl.analysis.audit import anchors, duplicates, hreflang, indexing, links, markup, pages, sitemaps
from pipecrawl.analysis.audit.site import Site
from pipecrawl.model.checks import Check, Finding, Group

FAMILIES = (links, anchors, markup, indexing, hreflang, sitemaps, pages, duplicates)


def groups(site: Site) -> Iterator[Group]:
    """The worst first: by check, then by the number of pages to fix, and then in the order of the check's choice."""
    found: dict[Check, dict[str, list[Finding]]] = {check: defaultdict(list) for check in Check}
    for family in FAMILIES:
        for finding in family.check(site):
            found[finding.check][finding.url].append(finding)
    for check, by_url in found.items():
        of_check = (Group(check, url, _once_for_each_source(findings)) for url, findings in by_url.items())
        yield from sorted(of_check, key=lambda group: -len(group.findings))


def _once_for_each_source(findings: list[Finding]) -> list[Finding]:
    by_source: dict[str, Finding] = {}
    for finding in findings:
        if (first := by_source.setdefault(finding.source or "", finding)).fragments != finding.fragments:
            fragments = list(dict.fromkeys((*first.fragments, *finding.fragments)))
            by_source[finding.source or ""] = first._replace(fragments=fragments)
    return [by_source[source] for source in sorted(by_source)]
