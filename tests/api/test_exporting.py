import errno
import io
import json
import os
import shutil
import types
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from warcio.archiveiterator import ArchiveIterator

from pipecrawl import InputError, PipecrawlError
from pipecrawl.api import exporting
from pipecrawl.api.exporting import Options, Selection
from pipecrawl.pipeline import pool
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
    exporting.export(sketch.path, Options(form, **options), out, warnings.append)
    return out.getvalue(), warnings


def test_jsonl_has_markdown_and_fields(sketch):
    output, _ = export(sketch, "jsonl", fields=["heading=main > h1", "by=meta[name=author]", "none=.absent"])
    assert "\x9b" not in output.decode() and "Zoë" in output.decode()
    home, pdf, notes = map(json.loads, output.splitlines())
    assert (home["heading"], home["by"], home["none"]) == ("Tea & \x9b cake", "Zoë", None)
    assert home["markdown"].startswith("# Tea") and "Menu" not in home["markdown"]
    assert (pdf["markdown"], pdf["heading"], notes["markdown"]) == (None, None, "café")


def test_jsonl_has_the_plain_text_and_the_metadata(sketch):
    page = b"<html lang=de><meta name=description content=Brot><link rel=canonical href=/c><p><a href=/x>Roggen</a>"
    page += b"<template><meta name=date content=2024-03-05></template>"
    sketch.crawl({"/": Doc(body=page, headers=[["X-Robots-Tag", "noindex"]])})
    record = json.loads(export(sketch, "jsonl")[0])
    assert dict(list(record.items())[5:]) == {
        "markdown": f"[Roggen]({HOME}/x)",
        "text": "Roggen",
        "language": "de",
        "description": "Brot",
        "canonical": f"{HOME}/c",
        "published": None,
        "noindex": True,
    }


def test_a_field_may_have_the_name_of_a_newer_key(sketch):
    output, _ = export(sketch, "jsonl", fields=["description=b"])
    assert json.loads(output.splitlines()[0])["description"] == "cake"


def test_csv_keeps_text_as_text_and_a_file_opens_in_excel(sketch, tmp_path):
    sketch.crawl({"/": Doc(body="<li>=1+1<li>Zoë, K".encode(), title="@home")})
    expected = f"url,title,text\n{HOME}/,'@home,'=1+1\n{HOME}/,'@home,\"Zoë, K\"\n"
    assert export(sketch, "csv", each="li")[0].decode() == expected
    exporting.export(tmp_path, Options("csv", each="li"), tmp_path / "rows.CSV", print)
    assert (tmp_path / "rows.CSV").read_bytes() == expected.encode("utf-8-sig")


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("warc", {"fields": ["a=b"]}),
        ("markdown", {"each": "li"}),
        ("csv", {"selection": Selection(select=["main"])}),
        ("jsonl", {"each": "li", "selection": Selection(drop=["b"])}),
        ("warc", {"selection": Selection(links=False), "changed": True}),
        ("sitemap", {"changed": True}),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(form, options):
    with pytest.raises(InputError, match="goes only with"):
        Options(form, **options)


@pytest.mark.parametrize("options", [{"each": ".typo"}, {"selection": Selection(select=[".typo"])}])
@pytest.mark.parametrize("changed", [False, True])
def test_a_selector_that_matches_nowhere_leaves_the_last_export(sketch, tmp_path, options, changed):
    (target := tmp_path / "pages.jsonl").write_text("yesterday")
    with pytest.raises(PipecrawlError, match="matches nothing on any page"):
        exporting.export(tmp_path, Options("jsonl", changed=changed, **options), target, print)
    assert target.read_text() == "yesterday"


def test_pages_without_the_selected_part_are_empty_and_counted(sketch):
    sketch.crawl({"/": ["/a"], "/a": Doc(body=b"<h2>Rye</h2>")})
    done = exporting.export(sketch.path, Options("jsonl", selection=Selection(["h2"])), out := io.BytesIO(), print)
    assert [json.loads(line)["markdown"] for line in out.getvalue().splitlines()] == ["", "## Rye"]
    assert done.warnings == [f"--select matches nothing on 1 page, such as {HOME}/"]


def test_one_bad_page_is_left_out(sketch, monkeypatch):
    monkeypatch.setattr("pipecrawl.extract.text._read_html", lambda *_: 1 / 0)
    output, [warning] = export(sketch, "jsonl")
    assert len(output.splitlines()) == 2 and f"{HOME}/ could not be converted (ZeroDivisionError" in warning


def test_workers_write_the_same_export_and_progress_is_shown(sketch, monkeypatch):
    options, shown = Options("jsonl", ["heading=h1"], selection=Selection(drop=["b"])), []
    exporting.export(sketch.path, options, alone := io.BytesIO(), print)
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0)
    exporting.export(sketch.path, options, together := io.BytesIO(), print, shown.append)
    assert alone.getvalue() == together.getvalue() and shown[0] == "Exporting 1 of 3 pages (33%)"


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
    assert found == {path: doc.body for path, doc in WEB.items() if isinstance(doc, Doc)} | {"/old": b""}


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
    assert json.loads(export(sketch, "jsonl", crawl=1)[0].splitlines()[2])["markdown"] == "café"
    shutil.rmtree(sketch.path / "history")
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
        exporting.export(tmp_path, Options("jsonl"), target, interrupt)
    sketch.crawl({"/": 503})
    with pytest.raises(PipecrawlError, match="Nothing was exported"):
        exporting.export(tmp_path, Options("jsonl"), target, interrupt)
    assert list(target.parent.iterdir()) == [target] and target.read_text() == "yesterday"


@pytest.mark.parametrize("name", ["crawl.db", "cache/../crawl.db-wal", "cache/urls.dat", "absent/x", "cache"])
def test_places_that_cannot_be_written(sketch, tmp_path, name):
    before = (tmp_path / "crawl.db").read_bytes()
    with pytest.raises(PipecrawlError, match="Choose another"):
        exporting.export(tmp_path, Options("warc"), tmp_path / name, print)
    assert (tmp_path / "crawl.db").read_bytes() == before


def test_warc_names_the_spelling_that_answered(site, work):
    work.run("start", site.page("/d/index.html"))
    exporting.export(work.path, Options("warc"), out := io.BytesIO(), print)
    targets = [record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(io.BytesIO(out.getvalue()))]
    assert targets == [None, site / "d/index.html", site / "d/index.html", site / "d/"]  # The last is a revisit.


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permission bits")
def test_a_private_file_stays_private(sketch, tmp_path):
    (target := tmp_path / "pages.jsonl").touch(0o600)
    exporting.export(tmp_path, Options("jsonl"), target, print)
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
    exporting.export(tmp_path, Options("jsonl"), target, print)
    assert not refusals and len(target.read_bytes().splitlines()) == 3


@pytest.mark.skipif(os.name == "nt", reason="makes a named pipe")
def test_a_named_pipe_that_is_closed_as_on_windows_is_a_broken_pipe(sketch, tmp_path, monkeypatch):
    class ClosedPipe(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    os.mkfifo(target := tmp_path / "pipe")
    monkeypatch.setattr(Path, "open", lambda path, *_, **__: ClosedPipe(path, "r+"))
    with pytest.raises(BrokenPipeError):
        exporting.export(tmp_path, Options("graphml"), target, print)
