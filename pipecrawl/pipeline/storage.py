"""The storage process's main thread, which alone touches the database.

Always true:
- A page, its links and its counters are in one transaction, and its file is in place before that commits.
- Nothing is saved at shutdown: whatever was not committed is simply still queued.
- The crawl is finished only when no lane has work and every job has had its result.
"""

import math
import queue
import sys
import time

from pipecrawl.crawler.graph import Admission
from pipecrawl.crawler.judge import Atlas
from pipecrawl.crawler.outcomes import Recorder
from pipecrawl.crawler.replan import apply_plan
from pipecrawl.crawler.session import Dispatcher, Signal
from pipecrawl.errors import PipecrawlError
from pipecrawl.model.events import Progress
from pipecrawl.model.text import counted
from pipecrawl.pipeline.child import Child
from pipecrawl.pipeline.messages import GRACE, Ended, StorageSetup
from pipecrawl.schedule.frontier import Frontier
from pipecrawl.store.database import open_writer
from pipecrawl.store.reader import SiteRows
from pipecrawl.store.writer import CrawlWriter

COMMIT_WITHIN = (0.015, 0.15)
"""The least and the most seconds for which results wait to share a commit."""
_COMMIT_SHARE = 0.05
"""Of all time. Commits grow dear with the file, as each page's links then fall on more leaves of its indexes."""
_PROGRESS_EVERY = 0.25


def run(child: Child, setup: StorageSetup) -> None:
    sys.setswitchinterval(0.001)  # The dispatcher's threads should not wait long for this one.
    with open_writer(child.folder) as db:
        storage = Storage(child, setup, CrawlWriter(db, setup.crawl))
        storage.begin()
        ending = storage.record_until_the_end()
        storage.recorder.commit()
    if ending is Signal.OUT_OF_PATIENCE:
        lost = sorted({lane.origin.text for lane in storage.frontier.stalled}) or ["the last origin"]
        others = f" and {counted(len(lost) - 1, 'other origin')}" if len(lost) > 1 else ""
        raise PipecrawlError(f"No connection to {lost[0]}{others} for {setup.plan.settings.patience:g} s (--patience).")
    child.tell(Ended(ending is Signal.DONE, storage.dispatcher.requests))


class Storage:
    def __init__(self, child: Child, setup: StorageSetup, ledger: CrawlWriter) -> None:
        self._child, self._crawl, self._plan = child, setup.crawl, setup.plan
        self.frontier = Frontier(self._plan.settings, self._crawl.pages, setup.suspects)
        self._atlas = Atlas(self._plan, SiteRows(ledger))
        self.dispatcher = Dispatcher(child, self._plan, self._atlas.scope, self.frontier, setup.doomed)
        self._admission = Admission(self._plan.settings, ledger, self._atlas, self.frontier, self.dispatcher.lock)
        self.recorder = Recorder(child, self._admission, self.dispatcher)

    def begin(self) -> None:
        self._atlas.load(self._crawl, self.frontier)
        if self._crawl.unjudged:
            apply_plan(self._plan, self._admission, self.recorder.robots)
        self.recorder.catch_up()
        self.recorder.commit()
        self.dispatcher.start()
        self._child.spawn(self._await_stop)

    def record_until_the_end(self) -> Signal:
        next_progress, commit_at, stop_at, commit_within = 0.0, math.inf, math.inf, COMMIT_WITHIN[0]
        while True:
            try:
                item = self.dispatcher.outbox.get(timeout=max(0, min(next_progress, commit_at) - time.monotonic()))
            except queue.Empty:
                item = Signal.HUNGRY
            if isinstance(item, tuple):
                self._child.slots[0] = item[1].key
                self.recorder.record(*item)
                self._child.slots[0] = 0
            elif item is Signal.HUNGRY:
                self._feed()
            elif item is Signal.STOP:
                stop_at = time.monotonic() + GRACE
            else:
                return item
            now = time.monotonic()
            if stop_at < math.inf and (now > stop_at or not self.frontier.tickets):
                return Signal.STOP
            if now >= commit_at:
                commit_at, commit_within = math.inf, self._commit()
            else:
                commit_at = min(commit_at, now + commit_within)
            if now >= next_progress:
                next_progress = now + _PROGRESS_EVERY
                self._child.tell(self._progress(now))

    def _commit(self) -> float:
        """Says how long the next results may wait for theirs."""
        self._admission.ledger.flush()  # Costs by the row, so sharing it would save nothing.
        began = time.monotonic()
        self.recorder.commit()
        least, most = COMMIT_WITHIN
        return max(least, min((time.monotonic() - began) / _COMMIT_SHARE, most))

    def _feed(self) -> None:
        if self.frontier.hungry:
            self._admission.catch_up()
            with self.dispatcher.lock:
                self.dispatcher.lock.notify()

    def _await_stop(self) -> None:
        self._child.supervisor.recv()
        with self.dispatcher.lock:
            self.dispatcher.stopping = True
        self.dispatcher.outbox.put(Signal.STOP)

    def _progress(self, now: float) -> Progress:
        frontier = self.frontier
        with self.dispatcher.lock:
            queued = sum(lane.waiting for lanes in (frontier.active, frontier.stalled) for lane in lanes)
            wake, sleeper = frontier.next_wake()
            if frontier.in_flight:
                waiting_for = counted(frontier.in_flight, "response")
            elif sleeper and wake > now:
                origin = sleeper.origin
                why = "outage" if origin.probes else "back-off" if origin.host.paused_until > now else "delay"
                waiting_for = f"{origin.host.name} ({why}, {math.ceil(wake - now)} s)"
            else:
                waiting_for = "the parser" if frontier.tickets else ""
        return Progress(frontier.pages, self._plan.settings.max_pages, queued, self._atlas.errors, waiting_for)
