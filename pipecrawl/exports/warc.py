"""The WARC 1.1 export: one response record a page, each a gzip member of its own."""

import io
import json
from http.client import responses
from typing import Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from pipecrawl.analysis.pages import Page
from pipecrawl.model.text import printable
from pipecrawl.store.database import Database
from pipecrawl.store.lookups import select
from pipecrawl.version import VERSION

# They describe the bytes on the wire, and the cache holds the decoded body.
_WIRE_HEADERS = {"content-encoding", "transfer-encoding", "content-length", "trailer"}
_WIRE_HEADERS |= {"content-md5", "content-digest", "repr-digest", "digest"}

# The target is the spelling that answered, since the server may refuse the normalized one. A page keeps no other.
_RESPONSE = """
SELECT coalesce(v.spellings, u.text), r.http_status, r.headers, r.fetched_at
FROM url u CROSS JOIN page p ON p.crawl_id = ? AND p.url_id = u.id
CROSS JOIN visit v ON v.crawl_id = p.crawl_id AND v.url_id = u.id
CROSS JOIN response r ON r.id = p.response_id WHERE u.text = ?
"""


def opening(crawl_id: int) -> bytes:
    writer = _writer()
    info = {"software": f"pipecrawl/{VERSION}", "format": "WARC File Format 1.1", "isPartOf": f"crawl {crawl_id}"}
    writer.write_record(writer.create_warcinfo_record("", info))
    return bytes(writer.get_contents())


def record(db: Database, crawl_id: int, page: Page) -> bytes:
    body = page.body
    [(target, status, received, downloaded_at)] = select(db, _RESPONSE, crawl_id, page.url)
    headers = [
        (name, printable(" ".join(value.split())))
        for name, value in json.loads(received)
        if name.isascii() and name.lower() not in _WIRE_HEADERS
    ]
    headers.append(("Content-Length", str(len(body))))
    writer = _writer()
    writer.write_record(
        writer.create_warc_record(
            target,
            "response",
            payload=io.BytesIO(body),
            length=len(body),
            http_headers=StatusAndHeaders(f"{status} {responses.get(status, 'OK')}", headers, protocol="HTTP/1.1"),
            warc_headers_dict={"WARC-Date": downloaded_at},
        )
    )
    return bytes(writer.get_contents())


def _writer() -> Any:
    return BufferWARCWriter(gzip=True, warc_version="1.1")
