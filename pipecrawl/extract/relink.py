"""Rewrites a page or a style sheet so that its references lead to other places."""

from collections.abc import Callable

from turbohtml import Doctype, Element, Node

from pipecrawl.extract import css, embedded, html
from pipecrawl.extract.pointers import read_refresh
from pipecrawl.web import urls

Locate = Callable[[str], str | None]
"""Gives the relative reference for an absolute URL, or None if the URL is to stay."""

_URL_ATTRIBUTES = ("href", "xlink:href", "src", "poster", "background", "action", "data", *embedded.SRCSETS)
_REFERRING = "style, [style], use, image, " + ", ".join(f"[{name}]" for name in _URL_ATTRIBUTES if ":" not in name)
# The file is UTF-8 and has no origin, so these would garble or block it.
_OUTDATED = (
    "base[href], meta[charset], meta[http-equiv=content-type i], meta[http-equiv=content-security-policy i],"
    "link[rel~=manifest i]"
)
_SCRIPTS = "script:not([type*=json i]), link[rel~=modulepreload i], link[as=script i], noscript"


def page(
    body: bytes, content_type: str | None, url: str, locate: Locate, is_rendered: bool, refresh: str | None
) -> bytes:
    """The page as UTF-8. `refresh` is the value of its Refresh header.

    A rendered document loses its scripts, which would draw it again without their data.
    """
    document = html.parse(body, content_type)
    base, encoding = urls.base_of(url, html.declared_base(document)), document.encoding or "UTF-8"
    document.remove(f"{_OUTDATED}, {_SCRIPTS}" if is_rendered else _OUTDATED)

    def moved(reference: str) -> str:
        is_within = reference.startswith("#") and base == url and not urls.route_of(reference)
        return reference if is_within else _moved(urls.with_query_in(encoding, reference), base, locate)

    for element in document.select(_REFERRING):
        _move_references(element, moved)
    head = document.select("head")[0]
    if refresh:
        head.insert(0, Element("meta", {"http-equiv": "refresh", "content": refresh}))
    for meta in document.select("meta[http-equiv=refresh i]"):
        if (told := read_refresh(meta.attr("content") or "")) and told.reference:
            meta.attrs["content"] = f"{told.seconds:.0f}; url={moved(told.reference)}"
    head.insert(0, Element("meta", {"charset": "utf-8"}))
    return "".join(map(_markup, document.children)).encode(errors="replace")


def _markup(node: Node) -> str:
    """The serializer leaves out a doctype's identifiers, by which browsers choose how to lay out an old page."""
    if not isinstance(node, Doctype):
        return node.serialize()
    identifiers = [f'"{each}"' for each in (node.public_id, node.system_id) if each is not None]
    keyword = ["PUBLIC" if node.public_id is not None else "SYSTEM"] if identifiers else []
    return f"<!DOCTYPE {' '.join((node.name, *keyword, *identifiers))}>"


def style_sheet(body: bytes, content_type: str | None, url: str, locate: Locate) -> bytes:
    text = css.rewrite(css.decode(body, content_type), lambda reference: _moved(reference, url, locate))
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # The mark outranks any @charset.


def _move_references(element: Element, moved: Callable[[str], str]) -> None:
    if element.tag == "style":
        element.text = css.rewrite(element.text, moved)
    for name in ("style", *_URL_ATTRIBUTES):
        value = element.attr(name)
        if not value or (name == "data" and element.tag != "object") or _stays(element, value):
            continue
        if name == "style":
            new = css.rewrite(value, moved)
        elif name in embedded.SRCSETS:
            new = embedded.SRCSET_URL.sub(lambda each: moved(each[1]) + each[0][len(each[1]) :], value)
        else:
            new = moved(value)
        element.attrs[name] = new
        if name != "style" and not new.startswith(("http://", "https://")):
            # A browser fails the first two for a file on disk, and the file is UTF-8 now.
            for outdated in ("integrity", "crossorigin", "charset"):
                element.attrs.pop(outdated, None)


def _stays(element: Element, value: str) -> bool:
    """A fragment in a drawing names a part of the same page, whatever the base."""
    return value.startswith("#") and element.tag not in ("a", "area")


def _moved(reference: str, base: str, locate: Locate) -> str:
    absolute = urls.join(reference, base)
    if not (absolute and absolute.startswith(("http://", "https://"))):
        return reference
    return locate(absolute) or absolute
