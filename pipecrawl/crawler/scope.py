"""Which URLs a crawl wants, as far as its settings can tell."""

from collections import Counter

from pipecrawl.model.reasons import Cause, Reason
from pipecrawl.model.states import Role, State
from pipecrawl.model.tasks import Task
from pipecrawl.model.visit import Verdict, Visit
from pipecrawl.model.wording import because
from pipecrawl.model.zones import EVERY_ZONE, Zone
from pipecrawl.options.plan import Plan
from pipecrawl.schedule.hosts import Host
from pipecrawl.web.addresses import zone_of
from pipecrawl.web.urls import glob_matches, host_of, path_of

LONGEST_URL = 2048
MOST_REPEATS = 3
DEEPEST_PATH = 30

_WANTED = Verdict(State.QUEUED, because(Reason.WAITING), Task.PAGE)
_SITEMAP = Verdict(State.EXCLUDED, because(Reason.SITEMAP_WAITING), Task.SITEMAP)
_NOT_INCLUDED = Verdict(State.EXCLUDED, because(Reason.NO_INCLUDE_MATCH))
_NOFOLLOW = Verdict(State.EXCLUDED, because(Reason.NOFOLLOW))
_ASSET_ONLY, _NOT_LISTED = because(Reason.ASSET_ONLY), because(Reason.HOST_NOT_LISTED)
_NOT_SAME_HOST = because(Reason.NOT_SAME_HOST)


class Scope:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._settings = plan, plan.settings
        self.seed_hosts = frozenset(map(host_of, plan.seeds))
        self._zones = EVERY_ZONE if plan.settings.allow_private else frozenset([Zone.PUBLIC])
        for host in self.seed_hosts:
            self.open_zone(zone_of(host))

    def open_zone(self, zone: Zone | None) -> bool:
        """A seed lies in this zone, so links may lead there. Says whether that is new."""
        if zone not in (Zone.LOOPBACK, Zone.PRIVATE) or zone in self._zones:
            return False
        self._zones |= {zone}
        return True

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
        outside = self.outside(host, is_seed)
        if visit.sitemap_of and not outside:
            return _SITEMAP
        if visit.role is Role.SITEMAP:
            return Verdict(State.NOT_ALLOWED, outside or _ASSET_ONLY)
        nofollow = visit.role is Role.NOFOLLOW
        if outside or visit.role is Role.ASSET:
            check = settings.check_links and not (nofollow or is_seed or self._exclusion(visit.url))
            return Verdict(State.NOT_ALLOWED, outside or _ASSET_ONLY, Task.CHECK if check else None)
        if is_seed:
            return _WANTED
        if cause := self._exclusion(visit.url):
            return Verdict(State.EXCLUDED, cause)
        if settings.include and not any(glob_matches(glob, visit.url) for glob in settings.include):
            return _NOT_INCLUDED
        return _NOFOLLOW if nofollow else _WANTED

    def outside(self, host: Host, is_seed: bool) -> Cause | None:
        if not self._plan.is_listed(host.name):
            return _NOT_LISTED
        if self._settings.same_host and not (is_seed or host.joined or host.name in self.seed_hosts):
            return _NOT_SAME_HOST
        return None

    def _exclusion(self, url: str) -> Cause | None:
        for glob in self._settings.exclude:
            if glob_matches(glob, url):
                return because(Reason.EXCLUDE_MATCH, glob=glob)
        if url.endswith("/robots.txt") and path_of(url) == "/robots.txt":
            return because(Reason.IS_ROBOTS_TXT)
        return None if self._settings.no_trap_rules else trap(url)


def trap(url: str) -> Cause | None:
    if len(url) > LONGEST_URL:
        return because(Reason.TRAP_LONG_URL, limit=LONGEST_URL)
    if url.count("/") <= 2 + MOST_REPEATS:
        return None
    segments = path_of(url).partition("?")[0].removesuffix("/").split("/")[1:]
    if len(segments) > DEEPEST_PATH:
        return because(Reason.TRAP_DEEP_PATH, limit=DEEPEST_PATH)
    if len(segments) - len(set(segments)) >= MOST_REPEATS:
        segment, times = Counter(segments).most_common(1)[0]
        if times > MOST_REPEATS:
            return because(Reason.TRAP_REPEATED_SEGMENT, segment=segment, limit=MOST_REPEATS)
    return None
