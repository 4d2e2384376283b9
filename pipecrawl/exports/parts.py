"""What an export makes of one page."""

from typing import Any, NamedTuple


class Part(NamedTuple):
    url: str
    content: bytes
    """Empty if the format has no place for this page."""
    matched: bool = True
    """False if --select matches nothing on the page."""
    note: Any = None
    """What else the format needs to know of it, when it puts the parts together."""
