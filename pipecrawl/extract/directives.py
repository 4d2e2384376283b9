"""What a robots meta tag or an X-Robots-Tag header asks of a robot, such as nofollow or noindex."""

import re

from pipecrawl.web import robots

_WITH_VALUES = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")


def is_for(robot: str, meta_name: str | None) -> bool:
    return (meta_name or "").strip().lower() in ("robots", robots.name_of(robot))


def says(wanted: str, directives: str) -> bool:
    # Colons bind their value, so that "max-image-preview: none" is not taken for "none".
    words = re.split(r"[\s,;]+", re.sub(r":\s+", ":", directives.lower()))
    return wanted in words or "none" in words


def header_says(wanted: str, value: str, robot: str) -> bool:
    """Whether one X-Robots-Tag value says so to this robot. A `name:` holds until the next one."""
    ours = True
    for directive in value.lower().split(","):
        prefix, colon, rest = directive.partition(":")
        if colon and len(prefix.split()) == 1 and prefix.strip() not in _WITH_VALUES:
            ours, directive = robots.name_of(prefix) in ("*", "robots", robots.name_of(robot)), rest
        if ours and says(wanted, directive):
            return True
    return False
