"""Which URLs a crawl wants, as far as its settings can tell."""

from collections import Counter

from pipecrawl.model.states import Role, State, Task
from pipecrawl.model.visit import Verdict, Visit
from pipecrawl.model.zones import EVERY_ZONE, Zone
from pipecrawl.options.plan import Plan
from pipecrawl.schedule.hosts import Host
from pipecrawl.web.addresses import refusal, zone_of
from pipecrawl.web.urls import glob_matches, host_of, path_of

LONGEST_URL = 2048
MOST_REPEATS = 3
DEEPEST_PATH = 30

_WANTED = Verdict(State.QUEUED, task=Task.PAGE)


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

    def refusal(self, host: str) -> str | None:
        """The guard's word on a literal address. Names are judged when they are connected to."""
        zone = zone_of(host)
        return refusal(zone) if zone and zone not in self.zones(host) else None

    def new_host(self, name: str) -> Host:
        listing = self._plan.listing(name)
        caps = (self._settings.max_per_host, self._plan.limits[listing] if listing else None)
        delay = self._settings.delay
        if delay is None:
            delay = 0.0 if zone_of(name) is Zone.LOOPBACK else 1.0
        return Host(name, min((cap for cap in caps if cap is not None), default=None), delay)

    def verdict(self, visit: Visit, host: Host) -> Verdict:
        """Why the URL is unwanted, or else its task. robots.txt and the hop limit come after this."""
        settings, is_seed = self._settings, visit.is_seed
        if cause := self.refusal(host.name):
            return Verdict(State.NOT_ALLOWED, cause)
        outside = self.outside(host, is_seed)
        if visit.sitemap_of and not outside:
            return Verdict(State.EXCLUDED, "a sitemap", Task.SITEMAP)
        if visit.role is Role.SITEMAP:
            return Verdict(State.NOT_ALLOWED, outside)
        nofollow = visit.role is Role.NOFOLLOW
        if outside or visit.role is Role.ASSET:
            check = settings.check_links and not (nofollow or is_seed or self._exclusion(visit.url))
            cause = outside or "only checked, since no page links to it as a page"
            return Verdict(State.NOT_ALLOWED, cause, Task.CHECK if check else None)
        if is_seed:
            return _WANTED
        if cause := self._exclusion(visit.url):
            return Verdict(State.EXCLUDED, cause)
        if settings.include and not any(glob_matches(glob, visit.url) for glob in settings.include):
            return Verdict(State.EXCLUDED, "matches no --include")
        return Verdict(State.EXCLUDED, "linked only as nofollow (--obey-nofollow)") if nofollow else _WANTED

    def outside(self, host: Host, is_seed: bool) -> str | None:
        if not self._plan.is_listed(host.name):
            return "the host is not in the limits file"
        if self._settings.same_host and not (is_seed or host.joined or host.name in self.seed_hosts):
            return "not a seed's host (--same-host)"
        return None

    def _exclusion(self, url: str) -> str | None:
        for glob in self._settings.exclude:
            if glob_matches(glob, url):
                return f"matches --exclude {glob}"
        if url.endswith("/robots.txt") and path_of(url) == "/robots.txt":
            return "robots.txt is read once for its rules, and is no page"
        return None if self._settings.no_trap_rules else trap(url)


def trap(url: str) -> str | None:
    if len(url) > LONGEST_URL:
        return f"trap rule: the URL is over {LONGEST_URL:,} characters long"
    if url.count("/") <= 2 + MOST_REPEATS:
        return None
    segments = path_of(url).partition("?")[0].removesuffix("/").split("/")[1:]
    if len(segments) > DEEPEST_PATH:
        return f"trap rule: the path is over {DEEPEST_PATH} segments deep"
    if len(segments) - len(set(segments)) >= MOST_REPEATS:
        segment, times = Counter(segments).most_common(1)[0]
        if times > MOST_REPEATS:
            return f"trap rule: the path segment '{segment[:60]}' occurs more than {MOST_REPEATS} times"
    return None
