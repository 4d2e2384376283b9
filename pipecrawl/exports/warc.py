"""The WARC 1.1 export: one response record a page, each a gzip member of its own."""

import io
from http.client import responses
from typing import Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from pipecrawl.analysis.pages import Page
from pipecrawl.exports.parts import Part
from pipecrawl.model.text import printable
from pipecrawl.store.pages import Download
from pipecrawl.version import VERSION

# They describe the bytes on the wire, and the cache holds the decoded body.
_WIRE_HEADERS = {"content-encoding", "transfer-encoding", "content-length", "trailer"}
_WIRE_HEADERS |= {"content-md5", "content-digest", "repr-digest", "digest"}


def opening(crawl_id: int) -> bytes:
    writer = _writer()
    info = {"software": f"pipecrawl/{VERSION}", "format": "WARC File Format 1.1", "isPartOf": f"crawl {crawl_id}"}
    writer.write_record(writer.create_warcinfo_record("", info))
    return bytes(writer.get_contents())


def part(page: Page, download: Download) -> Part:
    body = page.body
    spelling, status, received, downloaded_at, _ = download
    headers = [
        (name, printable(" ".join(value.split())))
        for name, value in received
        if name.isascii() and name.lower() not in _WIRE_HEADERS
    ]
    headers.append(("Content-Length", str(len(body))))
    writer = _writer()
    writer.write_record(
        writer.create_warc_record(
            spelling.partition("#")[0],  # What was requested. The server may refuse the normalized URL.
            "response",
            payload=io.BytesIO(body),
            length=len(body),
            http_headers=StatusAndHeaders(f"{status} {responses.get(status, 'OK')}", headers, protocol="HTTP/1.1"),
            warc_headers_dict={"WARC-Date": downloaded_at},
        )
    )
    return Part(page.url, bytes(writer.get_contents()))


def _writer() -> Any:
    return BufferWARCWriter(gzip=True, warc_version="1.1")
