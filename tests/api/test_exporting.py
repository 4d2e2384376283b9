import errno
import io
import json
import os
import types
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from pipecrawl import InputError, PipecrawlError
from pipecrawl.api import exporting
from pipecrawl.store import cache
from pipecrawl.store.cache import cache_file
from tests.support.sketch import HOME, Doc, Sketch, To, short

BODY = "<meta name=author content=Zoë><nav>Menu</nav><main><h1>Tea &amp; \x9b <b>cake</b></h1></main>".encode()
HEADERS = (["Content-Encoding", "br"], ["Transfer-Encoding", "chunked"], ["X-Note", "caf\xe9\r\n more"])
HEADERS += (["Digest", "sha-256=AAAA"], ["Repr-Digest", "sha-256=:AAAA:"])
WEB = {
    "/": Doc(("/a.pdf", "/notes", ("/old", "link", "<\x01\uffff>")), BODY, "text/html; charset=utf-8", "T&", HEADERS),
    "/a.pdf": Doc(body=b"%PDF\xff<h1>no</h1>", content_type="application/pdf"),
    "/notes": Doc(body=b"caf\xe9", content_type="text/plain; charset=latin-1"),
    "/old": To("/gone"),
}


@pytest.fixture
def sketch(tmp_path):
    sketch = Sketch(tmp_path)
    sketch.crawl(WEB)
    return sketch


def export(sketch, form, **options):
    out, warnings = io.BytesIO(), []
    exporting.export(sketch.path, form, out, warnings.append, **options)
    return out.getvalue(), warnings


def test_jsonl_has_markdown_and_fields(sketch):
    output, _ = export(sketch, "jsonl", fields=["heading=main > h1", "by=meta[name=author]", "none=.absent"])
    assert "\x9b" not in output.decode() and "Zoë" in output.decode()
    home, pdf, notes = map(json.loads, output.splitlines())
    assert (home["heading"], home["by"], home["none"]) == ("Tea & \x9b cake", "Zoë", None)
    assert home["markdown"].startswith("# Tea") and "Menu" not in home["markdown"]
    assert (pdf["markdown"], pdf["heading"], notes["markdown"]) == (None, None, "café")


@pytest.mark.parametrize("fields", [["h1"], ["a="], ["=b"], ["a=p["], ["a=p::before"], ["url=a"], ["a=b", "a=i"]])
def test_a_bad_field_is_wrong_input(sketch, fields):
    with pytest.raises(InputError, match="--field"):
        export(sketch, "jsonl", fields=fields)


def test_warc_digests_hold_and_headers_describe_the_stored_body(sketch):
    found = {}
    for record in ArchiveIterator(io.BytesIO(export(sketch, "warc")[0]), check_digests="raise"):
        body = record.content_stream().read()
        assert record.rec_headers.protocol == "WARC/1.1" and record.digest_checker.passed
        if record.rec_type == "response":
            found[short(record.rec_headers["WARC-Target-URI"])] = body
            assert record.http_headers["Content-Length"] == str(len(body))
            assert not any("encoding" in name.lower() for name, _ in record.http_headers.headers)
            assert not any("digest" in name.lower() for name, _ in record.http_headers.headers)
    assert found == {path: doc.body for path, doc in WEB.items() if isinstance(doc, Doc)}


def test_graphml_is_well_formed_whatever_the_link_text(sketch):
    graph = ET.fromstring(export(sketch, "graphml")[0])
    nodes = {
        short(node.get("id")): {each.get("key"): each.text for each in node} for node in graph.iterfind(".//{*}node")
    }
    edges = {
        (short(edge.get("source")), short(edge.get("target")), edge[0].text) for edge in graph.iterfind(".//{*}edge")
    }
    assert set(nodes) == {*WEB, "/gone"} and (nodes["/"]["title"], nodes["/gone"]["state"]) == ("T&", "failed")
    assert edges == {
        ("/", "/a.pdf", "link"),
        ("/", "/notes", "link"),
        ("/", "/old", "link"),
        ("/old", "/gone", "redirect"),
    }


def test_a_replaced_or_missing_copy_is_reported_and_left_out(sketch):
    sketch.crawl(WEB | {"/notes": Doc(body=b"newer")})
    (sketch.path / cache_file(f"{HOME}/a.pdf")).unlink()
    output, warnings = export(sketch, "jsonl", crawl=1)
    assert [json.loads(line)["url"] for line in output.splitlines()] == [f"{HOME}/"]
    assert "a.pdf cannot be read" in warnings[0] and "notes was replaced by a later crawl" in warnings[1]


def test_a_failed_export_leaves_the_old_file_and_nothing_else(sketch, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    (target := tmp_path / "out" / "pages.jsonl").parent.mkdir()
    target.write_text("yesterday")
    (tmp_path / cache_file(f"{HOME}/notes")).write_text("edited by hand")
    with pytest.raises(KeyboardInterrupt):
        exporting.export(tmp_path, "jsonl", target, interrupt)
    sketch.crawl({"/": 503})
    with pytest.raises(PipecrawlError, match="Nothing was exported"):
        exporting.export(tmp_path, "jsonl", target, interrupt)
    assert list(target.parent.iterdir()) == [target] and target.read_text() == "yesterday"


@pytest.mark.parametrize("name", ["crawl.db", "cache/../crawl.db-wal", "cache/urls.dat", "absent/x", "cache"])
def test_places_that_cannot_be_written(sketch, tmp_path, name):
    before = (tmp_path / "crawl.db").read_bytes()
    with pytest.raises(PipecrawlError, match="Choose another"):
        exporting.export(tmp_path, "warc", tmp_path / name, print)
    assert (tmp_path / "crawl.db").read_bytes() == before


def test_warc_names_the_spelling_that_answered(site, work):
    work.run("start", site.page("/d/index.html"))
    exporting.export(work.path, "warc", out := io.BytesIO(), print)
    targets = [record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(io.BytesIO(out.getvalue()))]
    assert targets == [None, site / "d/index.html"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permission bits")
def test_a_private_file_stays_private(sketch, tmp_path):
    (target := tmp_path / "pages.jsonl").touch(0o600)
    exporting.export(tmp_path, "jsonl", target, print)
    assert target.stat().st_size and target.stat().st_mode & 0o777 == 0o600


def test_an_export_that_is_open_on_windows_is_replaced_once_it_is_closed(sketch, tmp_path, monkeypatch):
    replace, refusals = os.replace, [PermissionError(13, "Access is denied")] * 2

    def replace_on_windows(new, old):
        if refusals:
            raise refusals.pop()
        replace(new, old)

    monkeypatch.setattr(os, "replace", replace_on_windows)
    monkeypatch.setattr(cache, "os", types.SimpleNamespace(**vars(os) | {"name": "nt"}))
    (target := tmp_path / "pages.jsonl").write_text("yesterday")
    exporting.export(tmp_path, "jsonl", target, print)
    assert not refusals and len(target.read_bytes().splitlines()) == 3


@pytest.mark.skipif(os.name == "nt", reason="makes a named pipe")
def test_a_named_pipe_that_is_closed_as_on_windows_is_a_broken_pipe(sketch, tmp_path, monkeypatch):
    class ClosedPipe(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    os.mkfifo(target := tmp_path / "pipe")
    monkeypatch.setattr(Path, "open", lambda path, *_, **__: ClosedPipe(path, "r+"))
    with pytest.raises(BrokenPipeError):
        exporting.export(tmp_path, "graphml", target, print)
