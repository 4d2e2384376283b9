"""An exact, polite web crawler. The names in `__all__` are the whole Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

from pipecrawl.errors import InputError, PipecrawlError
from pipecrawl.version import VERSION as __version__

if TYPE_CHECKING:
    from pipecrawl.api.folder import Folder, Link, Page, open
    from pipecrawl.api.live import crawl
    from pipecrawl.api.running import Summary, resume, start

__all__ = [
    "Folder",
    "InputError",
    "Link",
    "Page",
    "PipecrawlError",
    "Summary",
    "__version__",
    "crawl",
    "open",
    "resume",
    "start",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and each child process import only what they need.
    if name not in __all__:
        raise AttributeError(f"module 'pipecrawl' has no attribute {name!r}")
    module = "running" if name in ("Summary", "resume", "start") else "live" if name == "crawl" else "folder"
    return getattr(import_module(f"pipecrawl.api.{module}"), name)
