"""The images, styles, scripts and other files that an element embeds."""

import re
from collections.abc import Callable, Iterator

TAGS = ("img", "script", "link", "source", "video", "audio", "track", "embed", "object", "input", "image", "use")
SRCSETS = ("srcset", "imagesrcset")
SRCSET_URL = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|[^,]*)", re.ASCII)

_RELS = frozenset({"stylesheet", "icon", "apple-touch-icon", "mask-icon", "manifest", "preload", "modulepreload"})
_IN_SVG = ("href", "xlink:href")
_ATTRIBUTES = {
    "link": ("href", "imagesrcset"),
    "object": ("data",),
    "video": ("src", "poster"),
    "image": (*_IN_SVG, "src"),
    "use": _IN_SVG,
}
_PREVIEWS = ("og:image", "og:image:url", "og:image:secure_url")

Attributes = Callable[[str], str | None]


def references(tag: str, attribute: Attributes) -> Iterator[str]:
    """For an element with one of the `TAGS`."""
    if _embeds(tag, attribute):
        for name in _ATTRIBUTES.get(tag, ("src", "srcset")):
            value = attribute(name) or ""
            for reference in SRCSET_URL.findall(value) if name in SRCSETS else [value]:
                if reference.strip()[:1] not in ("", "#"):
                    yield reference


def preview(meta: Attributes) -> str:
    """The image that a meta tag offers to other sites. It is empty for any other meta tag."""
    is_preview = (meta("property") or meta("name") or "").strip().lower() in _PREVIEWS
    return (meta("content") or "").strip() if is_preview else ""


def _embeds(tag: str, attribute: Attributes) -> bool:
    kind = (attribute("type") or "").lower()
    if tag == "link":
        return not _RELS.isdisjoint((attribute("rel") or "").lower().split()) or "opensearchdescription" in kind
    return tag != "input" or kind == "image"
