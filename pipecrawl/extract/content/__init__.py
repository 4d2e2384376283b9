"""Finds a page's main content by taking away what surrounds it."""

from pipecrawl.extract.content.main import keep_main
from pipecrawl.extract.content.streamed import fill_streamed
from pipecrawl.extract.content.unseen import drop_unseen

__all__ = ["drop_unseen", "fill_streamed", "keep_main"]
