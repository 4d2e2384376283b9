"""A link check: only the status matters."""

from dataclasses import dataclass

from pipecrawl.crawler.graph import LinkGraph
from pipecrawl.crawler.handlers import Exchange, Handler
from pipecrawl.crawler.outcomes import Outcomes


@dataclass
class CheckHandler(Handler):
    graph: LinkGraph
    outcomes: Outcomes

    def record(self, exchange: Exchange) -> None:
        if visit := self.outcomes.successful(exchange):
            self.graph.reconsider(visit)  # A page may have linked to it while it was in flight.
