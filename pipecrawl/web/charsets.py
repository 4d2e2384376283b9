"""The one place that knows byte order marks and encodings. turbohtml does the work, by the WHATWG standard."""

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

    mark = detect(data[:3])
    if mark.encoding == "UTF-8-SIG":
        return data[3:]  # Decoding would replace the bytes that are not UTF-8.
    return decode(data).encode() if mark.bom else data
