"""What an XHTML page says in XML's syntax, and an HTML parser would misread.

An XML parser is of no use here: it refuses a whole page for one fault, or for an entity such as `&nbsp;`.
"""

import re

from pipecrawl.web import media

# A declaration that can be read as ASCII is wrong if it names UTF-16.
_DECLARATION = re.compile(rb"""\s*+<\?xml\s[^>]*?encoding\s*+=\s*+["'](?!utf-16)([\w.:-]++)""", re.IGNORECASE)
_META_CHARSET = re.compile(rb"<meta[^>]*charset", re.IGNORECASE)
_PRESCAN = 1024
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
# An HTML parser takes </br> for another line break.
_SELF_CLOSED = re.compile(rb"""<(?!br\b)([a-zA-Z][\w:.-]*+)((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+')*+)/>""")


def as_html(body: bytes, content_type: str | None) -> bytes:
    """Gives end tags to elements such as `<script/>`, and turns CDATA into text. Other types stay as they are."""
    if media.essence(content_type) != media.XHTML:
        return body
    body = _CDATA.sub(lambda section: section[1].replace(b"&", b"&amp;").replace(b"<", b"&lt;"), body)
    return _SELF_CLOSED.sub(rb"<\1\2></\1>", body)


def declared_encoding(body: bytes, content_type: str | None) -> str | None:
    """The label in the XML declaration. In a page that is served as HTML, a meta tag outranks it."""
    declaration = _DECLARATION.match(body, 0, _PRESCAN)
    if declaration and (media.essence(content_type) == media.XHTML or not _META_CHARSET.search(body, 0, _PRESCAN)):
        return declaration[1].decode()
    return None
