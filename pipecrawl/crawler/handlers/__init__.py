"""One handler for each kind of request. It decides what a result means for the crawl."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from pipecrawl.model.exchange import Copy, Headers, Reply
from pipecrawl.model.jobs import Job, Rendering
from pipecrawl.model.moment import Moment
from pipecrawl.model.parsed import Parsed
from pipecrawl.schedule.queues import Entry, Reservation


class Exchange(NamedTuple):
    """A request, with all that came of it."""

    reservation: Reservation
    job: Job
    reply: Reply
    found: Parsed | None
    next_try: int | None
    """If the request is to be made again: how many of its retries are then spent."""
    now: Moment
    rendering: Rendering
    packed_scan: bytes | None


class Handler(ABC):
    def copy(self, entry: Entry) -> Copy | None:
        """The cached copy that the job for this URL should carry, if any."""
        return None

    def headers(self, entry: Entry) -> Headers:
        """What the request carries besides the session's headers, which win."""
        return ()

    def takes_cookies(self, entry: Entry) -> bool:
        """Whether the request may carry cookies, and its reply set them."""
        return True

    @abstractmethod
    def record(self, exchange: Exchange) -> None:
        """Gives the URL its outcome, or queues it again. The engine deletes a downloaded file that is not kept.

        A visit must be settled even if its verdict stays, since `settle` puts off its work while a request is open.
        """
