"""Bytes become text here and nowhere else, by turbohtml's implementation of the WHATWG Encoding Standard."""

from contextlib import suppress


def decode(data: bytes, label: str | None = None) -> str:
    """A byte order mark names the encoding, else the declared `label` if it is a known one, else the content."""
    from turbohtml.detect import detect  # Slow to import, and most processes never get here.

    if label and not detect(data[:3]).bom:
        with suppress(LookupError, ValueError):
            return data.decode(f"whatwg-{label}")
    return data.decode(detect(data).codec or "ascii").removeprefix("\ufeff")


def unmarked(data: bytes) -> bytes:
    """For formats whose bytes count as they are. A file with a byte order mark becomes UTF-8 without one."""
    from turbohtml.detect import detect

    return decode(data).encode() if detect(data[:3]).bom else data
