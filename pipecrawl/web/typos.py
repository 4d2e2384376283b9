"""Tells a link that was meant to lead to the web, and cannot, from one with another scheme."""

import re
import string

_WEB = ("http", "https")
_REAL_SCHEMES = ("shttp", "httpu", "httpm")
"""These exist, though they are one letter away from http."""
_START = re.compile(r"([a-z]{2,7})(:|[;.]?//)", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_DOUBLED = re.compile(r"https?://https?//")
"""What a browser makes of http://https://example.org."""
_IGNORED = re.compile(r"\A[\x00-\x20]+|[\t\n\r]")


def _one_edit_from(word: str) -> set[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    letters = ("", *string.ascii_lowercase)
    changed = {start + letter + end[skip:] for start, end in cuts for letter in letters for skip in (0, 1)}
    return changed | {start + end[1::-1] + end[2:] for start, end in cuts}


_LIKE_WEB = frozenset((_one_edit_from("http") | _one_edit_from("https")) - set(_REAL_SCHEMES))


def is_malformed(reference: str, address: str) -> bool:
    """Whether no browser can read the reference, or its http or https is mistyped.

    `address` is the reference made absolute. It is empty if that has failed.
    """
    reference = _IGNORED.sub("", reference)
    if reference == "//:0":  # The usual way to write an image that is not to load yet.
        return False
    start = _START.match(reference)
    scheme = start[1].lower() if start else ""
    if start and scheme in _LIKE_WEB and (scheme not in _WEB or start[2] != ":"):
        return True
    if not address:  # Another scheme is for another program, which has its own rules.
        return scheme in _WEB or not _SCHEME.match(reference)
    return _DOUBLED.match(address) is not None
