"""Pages that share their title, their description or their main content.

Only pages that ask to be listed count. One that names another as canonical has already said that it is a copy.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pipecrawl.analysis.audit.site import HtmlPage, Site
from pipecrawl.model.checks import Check, Finding

_LONGEST_QUOTE = 100


def check(site: Site) -> Iterator[Finding]:
    pages = [page for page in site.audited if page.is_indexable and not page.facts.is_login_form]
    for check, noun, texts in (
        (Check.DUPLICATE_TITLE, "title", [page.body.page.title for page in pages]),
        (Check.DUPLICATE_DESCRIPTION, "description", [page.facts.description for page in pages]),
    ):
        for text, group in _sharing(pages, texts):
            quote = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
            detail = f'{len(group):,} pages have the {noun} "{quote}"'
            yield from (Finding(check, page.url, detail) for page in group)
    for _, group in _sharing(pages, _contents(site, pages)):
        first, second, *_ = sorted((page.url for page in group), key=lambda url: (len(url), url))
        for page in group:
            other = second if page.url == first else first
            yield Finding(Check.DUPLICATE_CONTENT, page.url, f"{len(group):,} pages have this text, such as {other}")


def _contents(site: Site, pages: list[HtmlPage]) -> list[str]:
    """A digest for each page. The main content is sought only in different bodies that share their longest blocks."""
    alike: dict[str, dict[str, HtmlPage]] = defaultdict(dict)
    for page in pages:
        alike[page.facts.longest_blocks].setdefault(page.body.key.sha256, page)
    suspects = [page for by_body in alike.values() if len(by_body) > 1 for page in by_body.values()]
    digests = dict(zip((page.body.key.sha256 for page in suspects), site.content_digests(suspects), strict=True))
    return [digests.get(page.body.key.sha256) or page.body.key.sha256 for page in pages]


def _sharing(pages: list[HtmlPage], values: Iterable[str | None]) -> list[tuple[str, list[HtmlPage]]]:
    """The largest group comes first. The versions of a page for other languages or regions are no copies."""
    groups: dict[tuple[str, str], list[HtmlPage]] = defaultdict(list)
    for page, value in zip(pages, values, strict=True):
        if value:
            groups[value, (page.facts.language or "").lower() if page.facts.hreflangs else ""].append(page)
    return sorted(((value, group) for (value, _), group in groups.items() if group[1:]), key=lambda each: -len(each[1]))
