"""Links, images and hidden e-mail addresses."""

import re
from itertools import islice

from turbohtml import Document, Element, Text

from pipecrawl.extract.markdown import marks, tree
from pipecrawl.web import urls

_PROTECTED = "/cdn-cgi/l/email-protection"
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "nitro-lazy-src", "data-lazy")
_SOURCES = (*_LAZY_SOURCES, "data-srcset", "data-lazy-srcset", "src", "srcset")
_FLAGS = ("true", "false", "0", "1", "lazy")
_EMOJI = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff][\u200d\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]*")


def reveal_emails(document: Document) -> None:
    """Undoes Cloudflare's hiding of whatever looks like an address, which includes "package@1.0" in code."""
    for hidden in tree.each(document, "a[data-cfemail]", "span[data-cfemail]"):
        if address := _decoded(hidden.attr("data-cfemail") or ""):
            hidden.replace_with(Text(address))


def _decoded(digits: str) -> str:
    """The first byte is a key, and the others are the text combined with it by exclusive or."""
    try:
        key, *rest = bytes.fromhex(digits)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in rest).decode(errors="replace")


def resolve(document: Document, base: str, keep_targets: bool) -> None:
    """Makes addresses absolute. What leads nowhere, or all without `keep_targets`, is left as its text."""
    for image in document.select("img"):
        alt = tree.one_line(marks.without_stand_ins(image.attr("alt") or ""))
        if _EMOJI.fullmatch(alt):
            image.replace_with(Text(alt))
        elif keep_targets and ((source := _source(image, base)) or (alt and not image.attr("src"))):
            image.attrs.clear()
            image.attrs["src"], image.attrs["alt"] = source or "", alt
        else:
            image.replace_with(Text(alt and f" {alt} "))
    # A Markdown link holds one line, so around a heading or code it would flatten them.
    for link in document.select(f"a:has(pre, table, {tree.HEADINGS})"):
        if link.select_one("pre, table") is None and (href := link.attr("href")) is not None:
            for heading in link.select(f":is({tree.HEADINGS}):not(:has(a))"):
                heading.wrap_children(Element("a", {"href": href}))
        link.tag = "div"
    for link in document.select("a"):
        target = _target(link.attr("href"), base) if keep_targets else None
        if target is None or tree.is_blank(link):
            link.tag = "span"
        else:
            link.attrs["href"] = target
    for link in document.select("a[title]"):
        del link.attrs["title"]


def _source(image: Element, base: str) -> str | None:
    """An image that loads late has only a placeholder in `src`."""
    for attribute in _SOURCES:
        if (value := image.attr(attribute)) and (value := value.strip()) and value not in _FLAGS:
            address = value.split()[0].rstrip(",") if attribute.endswith("srcset") else value
            if source := _target(address, base):
                return source
    # The sources of a picture come first in it.
    first = islice(image.parent.descendants, 10) if image.matches("picture > img") and image.parent is not None else ()
    other = next((node for node in first if isinstance(node, Element) and node.tag == "source"), None)
    return None if other is None else _source(other, base)


def _target(reference: str | None, base: str) -> str | None:
    """None if the reference leads nowhere that a reader could follow."""
    if reference is None:
        return None
    if _PROTECTED in reference:
        address = _decoded(reference.partition("#")[2])
        return urls.join(f"mailto:{address}") if address else None
    target = urls.join(reference, base)
    return None if target is None or target.startswith(("data:", "javascript:", "vbscript:")) else target
