"""Which URLs a crawl wants, as far as its settings can tell."""

from pipecrawl.crawler import traps
from pipecrawl.crawler.traps import log_out
from pipecrawl.model.reasons import Cause, Reason
from pipecrawl.model.states import Role, State
from pipecrawl.model.tasks import Task
from pipecrawl.model.visit import (
    CHANGED,
    EMBEDDED,
    LEFT_OVER,
    STORED,
    STYLE_SHEET,
    UNCHANGED,
    VOUCHED_FOR,
    Verdict,
    Visit,
)
from pipecrawl.model.wording import because
from pipecrawl.model.zones import EVERY_ZONE, Zone
from pipecrawl.options.plan import Plan
from pipecrawl.schedule.hosts import Host
from pipecrawl.web.addresses import zone_of
from pipecrawl.web.sites import site_of
from pipecrawl.web.urls import glob_matches, host_of, path_of

_WANTED = Verdict(State.QUEUED, because(Reason.WAITING), Task.PAGE)
FROM_CACHE = _WANTED._replace(task=Task.CACHED_PAGE)
_SITEMAP = Verdict(State.EXCLUDED, because(Reason.SITEMAP_WAITING), Task.SITEMAP)
_NOT_INCLUDED = Verdict(State.EXCLUDED, because(Reason.NO_INCLUDE_MATCH))
_ASSET_ONLY, _NOT_LISTED = because(Reason.ASSET_ONLY), because(Reason.HOST_NOT_LISTED)
_NOT_SAME_HOST, _NOT_SAME_SITE = because(Reason.NOT_SAME_HOST), because(Reason.NOT_SAME_SITE)
_ORPHAN = because(Reason.ORPHAN)


class Scope:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._settings = plan, plan.settings
        self.seed_hosts = frozenset(map(host_of, plan.seeds))
        self.requests_outside = plan.settings.check_links
        """Whether a link to an outside host can lead to a request. If not, the rest of its address decides nothing."""
        self._has_session = plan.has_session
        besides = ", but for nofollow links (--obey-nofollow)" * plan.settings.obey_nofollow
        unfollowed = Reason.NOT_ACCEPTED if plan.settings.follows else Reason.NOFOLLOW
        self._not_followed = Verdict(State.EXCLUDED, because(unfollowed, besides=besides))
        self._own_hosts = set(self.seed_hosts)
        self._own_endings = set(map(_ending, self.seed_hosts))
        self._own_sites: set[str | None] | None = None
        self._zones = EVERY_ZONE if plan.settings.allow_private else frozenset([Zone.PUBLIC])
        for host in self.seed_hosts:
            self.open_zone(zone_of(host))

    def open_zone(self, zone: Zone | None) -> bool:
        """A seed lies in this zone, so links may lead there. Says whether that is new."""
        if zone not in (Zone.LOOPBACK, Zone.PRIVATE) or zone in self._zones:
            return False
        self._zones |= {zone}
        return True

    def join(self, host: str) -> None:
        """A seed has moved to this host."""
        self._own_hosts.add(host)
        self._own_endings.add(_ending(host))
        self._own_sites = None

    def is_own_site(self, host: str) -> bool:
        """Whether the host is under the registrable domain of a seed's host."""
        if _ending(host) not in self._own_endings:
            return False  # This spares most crawls the loading of the public suffix list.
        if self._own_sites is None:
            self._own_sites = set(map(site_of, self._own_hosts)) - {None}
        return site_of(host) in self._own_sites

    def zones(self, host: str) -> frozenset[Zone]:
        """Where a connection for this host may go."""
        return EVERY_ZONE if host in self.seed_hosts or self._plan.listing(host) else self._zones

    def refusal(self, host: str) -> Cause | None:
        """Why the address guard refuses a literal address. A name is judged only when it is connected to."""
        zone = zone_of(host)
        refused = zone and zone not in self.zones(host)
        return because(Reason.PRIVATE_ADDRESS, address=host, zone=zone) if refused else None

    def verdict(self, visit: Visit, host: Host) -> Verdict:
        """Why the URL is unwanted, or else its task. robots.txt and the hop limit come after this."""
        settings, is_seed = self._settings, visit.is_seed
        if cause := self.refusal(host.name):
            return Verdict(State.NOT_ALLOWED, cause)
        outside = self.outside(host.name, is_seed)
        is_sitemap = visit.sitemap_of and settings.sitemaps
        if is_sitemap and (not outside or (visit.marks & VOUCHED_FOR and outside is not _NOT_LISTED)):
            return _SITEMAP
        if visit.marks & (EMBEDDED | STORED) == EMBEDDED and (as_asset := self._as_asset(visit, outside)):
            return as_asset
        if visit.role >= Role.ORPHAN:
            cause = _ORPHAN if visit.role is Role.ORPHAN else _ASSET_ONLY
            return Verdict(State.NOT_ALLOWED, cause, None if outside or self._exclusion(visit) else Task.CHECK)
        if visit.role is Role.SITEMAP:
            return Verdict(State.NOT_ALLOWED, outside or _ASSET_ONLY)
        nofollow = visit.role is Role.NOFOLLOW
        if outside or visit.role is Role.ASSET:
            check = settings.check_links and not (nofollow or is_seed or self._exclusion(visit))
            return Verdict(State.NOT_ALLOWED, outside or _ASSET_ONLY, Task.CHECK if check else None)
        if is_seed:
            return _WANTED
        if cause := self._exclusion(visit):
            return Verdict(State.EXCLUDED, cause)
        if settings.include and not self._is_included(visit.url):
            return _NOT_INCLUDED
        if nofollow:
            return self._not_followed
        is_current = visit.marks & (UNCHANGED | CHANGED) == UNCHANGED and settings.trust_lastmod
        return FROM_CACHE if is_current and not settings.refetch else _WANTED

    def singles_out(self, url: str) -> bool:
        """Whether `verdict` may treat a URL differently from the others of its origin, because of its address."""
        return bool(self._exclusion_by_address(url) or (self._settings.include and not self._is_included(url)))

    def refusal_of_resource(self, url: str) -> Cause | None:
        """Why the browser may not have a URL. --same-host and --include choose pages only."""
        host = host_of(url)
        if cause := self.refusal(host) or (None if self._plan.is_listed(host) else _NOT_LISTED):
            return cause
        if self._has_session and not self._settings.no_trap_rules and log_out.is_address(url):
            return because(Reason.TRAP_LOG_OUT)
        return self._exclude_match(url)

    def outside(self, host: str, is_seed: bool = False) -> Cause | None:
        if not self._plan.is_listed(host):
            return _NOT_LISTED
        if is_seed or host in self._own_hosts:
            return None
        if self._settings.same_site:
            return None if self.is_own_site(host) else _NOT_SAME_SITE
        return _NOT_SAME_HOST if self._settings.same_host else None

    def _as_asset(self, visit: Visit, outside: Cause | None) -> Verdict | None:
        """For an embedded URL. None if its body is not needed, or comes with its request as a page."""
        settings = self._settings
        is_no_page = outside or visit.role is Role.ASSET
        if settings.assets and outside is not _NOT_LISTED:
            is_wanted = is_no_page or visit.marks & LEFT_OVER or (settings.html_only and not visit.is_seed)
        else:
            is_wanted = is_no_page and settings.check_links and visit.marks & STYLE_SHEET
        if not is_wanted:
            return None
        if cause := self._exclusion(visit):
            return Verdict(State.EXCLUDED, cause) if settings.assets or visit.trap else None
        return Verdict(State.NOT_ALLOWED, outside or _ASSET_ONLY, Task.ASSET)

    def _exclusion(self, visit: Visit) -> Cause | None:
        is_trapped = visit.trap and not self._settings.no_trap_rules
        return self._exclusion_by_address(visit.url) or (because(Reason(visit.trap)) if is_trapped else None)

    def _exclusion_by_address(self, url: str) -> Cause | None:
        if self._settings.exclude and (cause := self._exclude_match(url)):
            return cause
        if url.endswith("/robots.txt") and path_of(url) == "/robots.txt":
            return because(Reason.IS_ROBOTS_TXT)
        return None if self._settings.no_trap_rules else traps.by_address(url, self._has_session)

    def _is_included(self, url: str) -> bool:
        return any(glob_matches(glob, url) for glob in self._settings.include)

    def _exclude_match(self, url: str) -> Cause | None:
        for glob in self._settings.exclude:
            if glob_matches(glob, url):
                return because(Reason.EXCLUDE_MATCH, glob=glob)
        return None


def _ending(host: str) -> str:
    return ".".join(host.split(".")[-2:])
