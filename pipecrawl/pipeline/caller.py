"""What a supervisor in a background thread shares with the thread that takes the crawl's pages."""

import threading
from dataclasses import dataclass, field

from pipecrawl.pipeline.workers import Worker


@dataclass
class Caller:
    crawl_id: int | None = None
    """Set once the crawl runs."""
    storage: Worker | None = None
    """It takes the answers of `follow`. A restart replaces it, and may lose the answers that it had."""
    news: threading.Event = field(default_factory=threading.Event)
    """Set after each commit."""
    stops: int = 0
    """The caller raises this. As with Ctrl-C, the first asks for a stop, and a second forces it."""
