"""Which queues the crawl wants served at present. That depends on the page limits, and on what else is waiting.

Work that is put off comes in this order, each part when nothing before it is left: the origins that were dropped for
their silence, and then the link checks and the assets.
"""

import math
from collections.abc import Callable, Iterable

from pipecrawl.model.tasks import Format, When
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.frontier import Frontier
from pipecrawl.schedule.hosts import Host, Origin
from pipecrawl.schedule.queues import OriginQueue


class Demand:
    def __init__(self, settings: Settings, pages: int) -> None:
        self._settings, self.pages = settings, pages
        self.max_pages = math.inf if settings.max_pages is None else settings.max_pages
        self.frontier = Frontier(settings.connections, self._is_wanted)
        self._silent: set[Origin] = set()
        self._last_phase = False
        self._outside_sitemaps: set[OriginQueue] = set()
        """The sitemap queues of hosts without a seed. Their entries may be any host's pages."""
        self._outside_sitemaps_first = self._near_pages_wait = False

    def put_off(self, silent: Origin) -> None:
        self._silent.add(silent)

    def recall(self, origin: Origin) -> None:
        """Undoes `put_off`."""
        if origin in self._silent:
            self._silent.remove(origin)
            self.frontier.touch(origin.host)

    def review(self, queue: OriginQueue) -> None:
        """To be called after a change to the queue."""
        self.frontier.review(queue)
        if queue.traits.format is Format.SITEMAP and not queue.origin.host.is_seeded:
            self._outside_sitemaps.add(queue)

    def refile(self, now: float, is_busy: Callable[[], bool]) -> None:
        frontier = self.frontier
        frontier.refile(now)
        if self._outside_sitemaps:
            self._weigh_outside_sitemaps(now)
        if self._silent and not is_busy():
            silent, self._silent = self._silent, set()
            self._touch((origin.host for origin in silent), now)
        # Until nothing else is left, any link that is to be checked may still turn out to be a page.
        if not self._last_phase and not is_busy():
            self._last_phase = True
            frontier.touch_all()
            frontier.refile(now)

    def _touch(self, hosts: Iterable[Host], now: float) -> None:
        for host in hosts:
            self.frontier.touch(host)
        self.frontier.refile(now)

    def _weigh_outside_sitemaps(self, now: float) -> None:
        queues = self._outside_sitemaps = {each for each in self._outside_sitemaps if each.waiting or each.taken}
        if self._settings.trust_lastmod:
            first = any(self._comes_first(queue) and not queue.origin.trouble for queue in queues)
            if first != self._outside_sitemaps_first:
                self._outside_sitemaps_first = first
                self.frontier.touch_all()
                self.frontier.refile(now)
        elif (near := bool(queues) and any(map(_has_near_pages, self.frontier.active))) != self._near_pages_wait:
            self._near_pages_wait = near
            self._touch((queue.origin.host for queue in queues), now)

    def _is_wanted(self, queue: OriginQueue) -> bool:
        if queue.origin.asking and queue.traits.obeys_robots:
            return False  # It waits for robots.txt, and that request keeps the crawl from ending.
        if queue.origin in self._silent:
            return False
        match queue.traits.when:
            case When.WITHIN_LIMITS:
                return self._has_room(queue) and not (self._settings.trust_lastmod and self._awaits_sitemaps(queue))
            case When.AS_NEEDED:
                return self._has_room(queue) and self._needs_entries(queue)
            case When.LAST:
                return self._last_phase
            case When.FOR_OTHERS:
                return self.pages < self.max_pages or self._settings.finds_assets
            case When.AT_ONCE | When.FOR_BROWSER:
                return True

    def _has_room(self, queue: OriginQueue) -> bool:
        return self.pages < self.max_pages and queue.origin.host.room > 0

    def _awaits_sitemaps(self, pages: OriginQueue) -> bool:
        """With --trust-lastmod, a sitemap may yet say that these pages need not be requested."""
        return self._outside_sitemaps_first or any(map(self._comes_first, self.frontier.queues_of(pages.origin.host)))

    def _comes_first(self, queue: OriginQueue) -> bool:
        if queue.traits.format is not Format.SITEMAP or _is_in_doubt(queue.origin) or queue.origin in self._silent:
            return False
        return bool(queue.taken or (queue.waiting and self._has_room(queue)))

    def _needs_entries(self, sitemaps: OriginQueue) -> bool:
        queues = list(self.frontier.queues_of(sitemaps.origin.host))
        if _is_in_doubt(sitemaps.origin) and any(each.traits.is_page and each.waiting for each in queues):
            return False  # Broken sitemaps must not lose a host whose pages work.
        if self._settings.trust_lastmod:
            return True
        return not any(map(_has_near_pages, queues)) if sitemaps.origin.host.is_seeded else not self._near_pages_wait


def _is_in_doubt(origin: Origin) -> bool:
    return bool(origin.probes or (origin.trouble and origin.trouble.sampling))


def _has_near_pages(queue: OriginQueue) -> bool:
    """A sitemap's entries are one hop from a seed, so they are not needed while pages wait that are no further."""
    return queue.traits.is_page and queue.waiting > 0 and (not queue.front or queue.front[0][:2] <= (0, 1))
