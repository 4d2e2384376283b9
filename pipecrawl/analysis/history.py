"""Which pages exist, according to the crawls so far. `diff` compares this knowledge after two different crawls.

The crawls are replayed in order. A URL is added when a crawl reads it, as a page or as a redirect. It is removed only
when there is proof: it answers 404 or 410, or nothing leads to it any more. A URL that could not be read again keeps
its last known links, so the pages behind it are kept too. Pages that only link to each other are removed together.

`forget` saves this knowledge as a baseline in place of the crawls that it deletes, and the replay starts from there.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipecrawl.model.reasons import Reason
from pipecrawl.model.states import Role, State, Status
from pipecrawl.store import baselines, crawls, hosts, links, pages, redirects, sitemaps, visits
from pipecrawl.store.baselines import Baseline, KnownUrl
from pipecrawl.store.database import Database
from pipecrawl.store.urls import texts_of
from pipecrawl.web.urls import host_of

_GONE = (404, 410)
_OUT_OF_SCOPE = (State.NOT_ALLOWED, State.EXCLUDED)
_SCOPE_SWITCHES = ("same_host", "max_hops", "html_only", "obey_nofollow", "no_trap_rules", "sitemaps", "allow_private")
_SCOPE_LISTS = ("limits", "include", "exclude", "strip_param")


class _Outcome(NamedTuple):
    state: State
    gone: bool
    linked: bool
    """Whether something links to it as a page, and not only as an asset, a sitemap or a checked link's target."""


class CrawlHistory:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.urls: dict[int, KnownUrl] = {}
        self._listed: dict[int, set[int]] = {}
        """By seed id: the URLs that its sitemaps listed when they were last read in full, or at any time since."""
        self._crawls = crawls.all_crawls(db)
        self._reached = self._baseline_id = 0

    def advance_to(self, number: int) -> None:
        """Replays every crawl up to this number. A baseline stands in for those that were forgotten."""
        saved = baselines.latest(self.db, number)
        if saved and saved > self._reached:
            self._load(saved)
        for crawl in self._crawls:
            if self._reached < crawl.id <= number:
                self._apply(crawl)
                self._reached = crawl.id

    def baseline(self) -> Baseline:
        urls = ((url_id, known, self._links(url_id)) for url_id, known in self.urls.items())
        return Baseline(self._reached, self._listed, urls)

    def _load(self, number: int) -> None:
        self.urls, self._listed = baselines.known_urls(self.db, number), baselines.listed(self.db, number)
        self._reached = self._baseline_id = number

    def _apply(self, crawl: crawls.Crawl) -> None:
        scope = _scope_of(crawl)
        for url_id, sha256 in pages.hashes(self.db, crawl.id):
            self.urls[url_id] = KnownUrl(sha256, None, scope, crawl.id)
        self._apply_redirects(crawl.id, scope)
        self._apply_sitemaps(crawl)

        unread = {url_id for url_id, known in self.urls.items() if known.read_in != crawl.id}
        outcomes = self._outcomes(crawl.id, unread)
        gone = {url_id for url_id, outcome in outcomes.items() if outcome.gone}
        if crawl.status == Status.FINISHED:
            linked = {url_id: outcome for url_id, outcome in outcomes.items() if outcome.linked}
            gone |= self._unreachable(crawl.id, scope, unread - gone, linked)
        for url_id in gone:
            del self.urls[url_id]

    def _apply_redirects(self, crawl_id: int, scope: str) -> None:
        targets = redirects.of_crawl(self.db, crawl_id)
        ends = {url_id: redirects.chain_from(url_id, targets.get)[-1] for url_id in targets}
        outcomes = self._outcomes(crawl_id, ends.values())
        for url_id, end in ends.items():
            if end in targets:
                continue  # A loop counts as a failure for all its URLs, though only one is stored as failed.
            outcome, before = outcomes.get(end), self.urls.get(url_id)
            if before and not (outcome and _is_final(outcome)):
                # The target could not be read. It probably has the old page's links, so keep them.
                self.urls[url_id] = before._replace(sha256=None, redirect_id=targets[url_id])
            else:
                self.urls[url_id] = KnownUrl(None, targets[url_id], scope, crawl_id)

    def _apply_sitemaps(self, crawl: crawls.Crawl) -> None:
        if not crawls.settings_of(crawl).get("sitemaps"):
            # A page that was found without sitemaps no longer needs its sitemap entry to keep it known.
            for entries in self._listed.values():
                entries -= {each for each in entries if each in self.urls and self.urls[each].read_in == crawl.id}
            return
        if crawl.status == Status.FINISHED:
            read = _hosts_with_whole_sitemaps(self.db, crawl.id)
            for seed_id, seed in texts_of(self.db, self._listed).items():
                if host_of(seed) in read:
                    del self._listed[seed_id]
        for seed_id, url_id in links.sitemap_entries(self.db, crawl.id):
            self._listed.setdefault(seed_id, set()).add(url_id)

    def _unreachable(self, crawl_id: int, scope: str, unread: set[int], outcomes: dict[int, _Outcome]) -> set[int]:
        """The unread URLs for which this finished crawl proves that nothing leads to them any more."""
        unlinked = {url_id for url_id in unread if url_id not in outcomes and self.urls[url_id].scope == scope}
        if not unlinked:
            return unlinked
        # Where a page limit left URLs unread, a link may have moved to one of them.
        cut_short = hosts.with_queued_urls(self.db, crawl_id)
        doubtful = {url_id for url_id, url in texts_of(self.db, unlinked).items() if host_of(url) in cut_short}
        for entries in self._listed.values():
            doubtful |= unlinked & entries
        for url_id in unread - unlinked:
            known, outcome = self.urls[url_id], outcomes.get(url_id)
            if known.scope == scope or (outcome and outcome.state not in _OUT_OF_SCOPE):
                doubtful.add(url_id)
            else:
                # This URL is left over from another scope, so its links keep only the pages not read since then.
                targets = unlinked.intersection(self._targets(url_id))
                doubtful.update(each for each in targets if self.urls[each].read_in <= known.read_in)
        waiting = list(doubtful)
        while waiting:
            for target in self._targets(waiting.pop()):
                if target in unread and target not in doubtful:
                    doubtful.add(target)
                    waiting.append(target)
        return unlinked - doubtful

    def _targets(self, url_id: int) -> Iterator[int]:
        yield from self._links(url_id)
        if redirect_id := self.urls[url_id].redirect_id:
            yield redirect_id

    def _links(self, url_id: int) -> list[int]:
        read_in = self.urls[url_id].read_in
        if read_in <= self._baseline_id:
            return baselines.page_targets(self.db, self._baseline_id, url_id)
        return links.page_targets(self.db, read_in, url_id)

    def _outcomes(self, crawl_id: int, ids: Iterable[int]) -> dict[int, _Outcome]:
        """What became of those of the URLs that the crawl has seen."""
        return {
            url_id: _Outcome(State(state), _is_gone(state, http_status), role < Role.ASSET)
            for url_id, state, http_status, role in visits.outcomes(self.db, crawl_id, ids)
        }


def _hosts_with_whole_sitemaps(db: Database, crawl_id: int) -> set[str]:
    """The seeds' hosts whose sitemaps were all read in full. A sitemap that is gone or has moved does not count."""
    read, missed = set(), set()
    for sitemap in sitemaps.of_crawl(db, crawl_id):
        if sitemap.seed and sitemap.reason == Reason.SITEMAP_READ:
            read.add(host_of(sitemap.seed))
        elif not (_is_gone(sitemap.state, sitemap.http_status) or sitemap.moved):
            missed.add(host_of(sitemap.seed or sitemap.url))
    # A sitemap that was missed on a host without a seed may belong to any seed.
    if missed - read and missed - set(map(host_of, visits.seed_urls(db, crawl_id))):
        return set()
    return read - missed


def _is_gone(state: str, http_status: int | None) -> bool:
    return state == State.FAILED and http_status in _GONE


def _is_final(outcome: _Outcome) -> bool:
    """Whether the outcome is certain: another crawl with the same scope would learn no more about the URL."""
    return outcome.gone or outcome.state in (State.CRAWLED, *_OUT_OF_SCOPE)


def _scope_of(crawl: crawls.Crawl) -> str:
    """A digest of all that decides which URLs belong to a crawl. Page limits only decide how many are read."""
    settings = crawls.settings_of(crawl)
    scope = [
        sorted(crawls.seeds_of(crawl)),
        *(settings.get(name) for name in _SCOPE_SWITCHES),
        *(sorted(set(settings.get(name) or ())) for name in _SCOPE_LISTS),
    ]
    return hashlib.sha256(json.dumps(scope).encode()).hexdigest()[:16]
