import io

from warcio.archiveiterator import ArchiveIterator

from pipecrawl.api import exporting
from tests.support.scripted import HOME, ScriptedWeb, moved, short
from tests.support.sites import PNG, sheet, sound, styled, to


def records(web, **options):
    exporting.export(web.folder, exporting.Options("warc", **options), out := io.BytesIO(), print)
    for record in ArchiveIterator(io.BytesIO(out.getvalue()), check_digests="raise"):
        record.content_stream().read()
        yield record.rec_type, short(record.rec_headers.get("WARC-Target-URI", "")), record


def test_it_has_all_that_a_replay_asks_for(tmp_path):
    web = ScriptedWeb(tmp_path)
    web.routes["/"] = sound("home", to("/old", "/index.html", "/d/index.html?utm_a=1"), styled("/s.css"))
    web.routes |= {"/old": moved("/d/index.html", 301), "/d/index.html": sound("d"), "/1.png": PNG}
    web.routes["/s.css"] = sheet("p{a:url(/%31.png)}")
    web.start(assets=True, strip_param=["utm_*"], header=["X-Token: secret"])
    found = {(kind, url): record for kind, url, record in records(web)}

    responses = {url: record for (kind, url), record in found.items() if kind == "response"}
    assert set(responses) == {"/", "/old", "/d/index.html", "/s.css", "/1.png"}
    redirect = responses["/old"].http_headers
    assert (redirect.get_statuscode(), redirect["Location"]) == ("301", f"{HOME}/d/index.html")
    for url, response in responses.items():
        request = found["request", url]
        assert request.rec_headers["WARC-Concurrent-To"] == response.rec_headers["WARC-Record-ID"]
        assert request.http_headers.statusline == f"{url} HTTP/1.1" and "secret" not in str(request.http_headers)

    revisits = {url: record.rec_headers for (kind, url), record in found.items() if kind == "revisit"}
    originals = {url: short(headers["WARC-Refers-To-Target-URI"]) for url, headers in revisits.items()}
    index = "/d/index.html"
    assert originals == {"/index.html": "/", "/d/": index, f"{index}?utm_a=1": index, "/%31.png": "/1.png"}
    digest = "WARC-Payload-Digest"
    assert all(revisits[url][digest] == responses[original].rec_headers[digest] for url, original in originals.items())

    web.start(assets=True, strip_param=["utm_*"])
    assert [kind for kind, _, _ in records(web, changed=True)] == ["warcinfo"]


def test_a_redirect_is_repeated_for_its_other_spelling(tmp_path):
    web = ScriptedWeb(tmp_path)
    web.routes |= {"/": sound("home", to("/old/", "/old/index.html")), "/old/": moved("/")}
    web.start()
    statuses = {url: record.http_headers.get_statuscode() for kind, url, record in records(web) if kind == "response"}
    assert statuses == {"/": "200", "/old/": "302", "/old/index.html": "302"}
