"""Both transports against servers that misbehave on the wire."""

import gzip
import itertools
import time

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from pipecrawl.model.exchange import Fault, header
from pipecrawl.model.reasons import Reason
from tests.support.server import HANG_UP, reply, sequence

OK = b"HTTP/1.1 200 OK\r\n"
BODY = b"Content-Length: 3\r\n\r\nabc"


def trickle(start, piece=b"x"):
    yield start
    for _ in range(200):
        time.sleep(0.05)
        yield piece
    yield HANG_UP


@pytest.mark.parametrize(
    "wire",
    [
        [b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 100 Continue\r\n\r\n", OK + BODY],
        [OK + b"".join(b"X-%d: y\r\n" % n for n in range(500)) + BODY],
        [OK + b"Bad Name : x\r\n" + BODY],
        [b"HTTP/1.1 200\nX-Folded: a\n b\nContent-Length: 3\n\nabc"],
        [OK + b"Transfer-Encoding: Chunked\r\nContent-Length: 99\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\n"],
        [OK + b"Content-Length: 3\r\n" + BODY],
        [b"HTTP/1.0 200 OK\r\n\r\nabc", HANG_UP],
        [OK + b"Content-Length : 3\r\n\r\nabc"],
        [OK + b"Transfer-Encoding: chunked\r\n\r\n 3 \r\nabc\r\n0\r\nno colon\r\n\r\n"],
    ],
    ids=[
        "hints",
        "500 headers",
        "bad name",
        "bare newlines",
        "chunked",
        "two lengths",
        "until close",
        "space",
        "trailer",
    ],
)
def test_odd_answers_give_their_body_and_leave_the_next_alone(site, fetcher, wire):
    site.routes.update({"/": wire, "/next": reply("next")})
    fetch = fetcher(timeout=5)
    assert (fetch(site / "").ok, fetch.body) == (True, b"abc")
    assert (fetch(site / "next").ok, fetch.body) == (True, b"next")


@pytest.mark.parametrize(
    ("wire", "reason"),
    [
        (b"\r\n" + OK + BODY, Reason.NOT_HTTP),
        (b"HTTP/1.1  200 OK\r\n" + BODY, Reason.NOT_HTTP),
        (b"HTTP/1.2 200 OK\r\n" + BODY, Reason.NOT_HTTP),
        (OK + b"a line with no colon\r\n" + BODY, Reason.NOT_HTTP),
        (OK + b"X: a\0b\r\n" + BODY, Reason.NOT_HTTP),
        (OK + b"X: a\rb\r\n" + BODY, Reason.NOT_HTTP),
        (OK + b"Content-Length: many\r\n\r\nabc", Reason.REQUEST_ERROR),
        (OK + b"X: " + b"y" * 150_000 + b"\r\n" + BODY, Reason.HEADERS_TOO_LARGE),
        (OK + b"X: y\r\n" * 6000 + BODY, Reason.HEADERS_TOO_LARGE),
    ],
    ids=itertools.count(),
)
def test_a_head_that_only_requests_accepts_is_a_named_failure_with_curl(site, fetcher, transport, wire, reason):
    site.routes["/"] = [wire, HANG_UP]
    fetch = fetcher()
    answer = fetch(site / "")
    if transport == "requests":
        assert (answer.ok, fetch.body) == (True, b"abc")
        assert all(value.isprintable() for _, value in answer.headers)
    else:
        assert (answer.fault, answer.cause.reason, fetch.body) == (Fault.FINAL, reason, None)


@pytest.mark.parametrize(
    ("wire", "reason"),
    [
        (OK + b"\r\nabc", None),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\n", None),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n", Reason.BODY_CUT_OFF),
        (OK + b"Content-Length: 4\r\n\r\nabc", Reason.BODY_CUT_OFF),
        (OK + b"X-Half: ", Reason.CONNECTION_LOST),
    ],
    ids=itertools.count(),
)
def test_tls_that_ends_without_a_farewell_is_a_plain_close(secure_site, fetcher, ca_file, wire, reason):
    site, fetch = secure_site(), fetcher(ca_file=ca_file)
    site.routes["/"] = [wire, HANG_UP]
    error = fetch(site / "").error
    assert (error and error.reason, fetch.body) == (reason, None if reason else b"abc")


def test_the_first_of_two_locations_counts(site, fetcher):
    site.routes["/"] = b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\nLocation: /second\r\n" + BODY
    assert (fetcher()(site / "").location, site.paths) == ("/caf%E9", ["/"])


@pytest.mark.parametrize("status", [101, 204, 304])
def test_some_answers_have_no_body_whatever_they_say(site, fetcher, status):
    site.routes["/"] = b"HTTP/1.1 %d X\r\nContent-Length: 999999999999\r\n\r\n" % status
    answer = fetcher()(site / "")
    assert (answer.status, answer.fault, answer.size) == (status, None, 0)


def test_an_unwanted_body_is_drained_if_it_is_short_and_never_waited_for(site, fetcher):
    site.routes["/stuck"] = b"HTTP/1.1 404 X\r\nContent-Length: 9\r\n\r\nabc"
    fetch = fetcher(timeout=3600)
    assert [fetch(site / path).cause.reason for path in ("a", "b", "stuck")] == [Reason.HTTP_ERROR] * 3
    assert len({hit.port for hit in site.hits}) == 1


@pytest.mark.parametrize(
    ("wire", "fault", "words"),
    [
        (b"", Fault.BROKEN, "closed the connection"),
        (OK + b"X-Half: ", Fault.BROKEN, "closed the connection"),
        (OK + b"Content-Length: 100\r\n\r\nabc", Fault.BROKEN, "cut off"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nabc", Fault.BROKEN, "cut off"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n-1\r\nabc", Fault.FINAL, "negative"),
        (b"SSH-2.0-\x1b[31m\r\n", Fault.FINAL, "not HTTP"),
        (OK + b"X: " + b"y" * 300_000, Fault.FINAL, "headers are over"),
        (OK + b"Content-Length: 4\r\n" + BODY, Fault.FINAL, "Content-Length"),
        (OK + b"Content-Length: " + b"9" * 30 + b"\r\n\r\nabc", Fault.FINAL, "size limit"),
        (OK + b"Content-Length : 4\r\n\r\nabc", Fault.BROKEN, "cut off"),
    ],
    ids=itertools.count(),
)
def test_broken_answers_are_named(site, fetcher, wire, fault, words):
    site.routes["/"] = [wire, HANG_UP]
    fetch = fetcher()
    answer = fetch(site / "")
    assert (answer.fault, fetch.body) == (fault, None)
    assert words in answer.cause.detail and answer.cause.detail.isprintable()


@pytest.mark.parametrize("start", [b"HTTP/1.1 2", OK + b"X-Slow: ", OK + b"Content-Length: 999\r\n\r\n", OK + b"\r\n"])
def test_a_trickle_ends_at_the_deadline(site, fetcher, start):
    site.routes["/"] = lambda hit: trickle(start)
    assert fetcher(timeout=0.3)(site / "", repeat=True).cause.reason is Reason.TIMEOUT


@pytest.mark.parametrize(("status", "fault"), [(200, Fault.FINAL), (302, None)])
def test_an_endless_body_ends(site, fetcher, status, fault):
    site.routes["/"] = lambda hit: itertools.chain([b"HTTP/1.1 %d X\r\n\r\n" % status], itertools.repeat(b"x" * 9999))
    answer = fetcher(max_size=10**6)(site / "")
    assert (answer.status, answer.fault) == (status, fault)


def test_a_connection_closed_as_it_is_reused_is_excused_once(site, fetcher):
    site.routes["/"] = sequence(reply("a"), HANG_UP, reply("b"), HANG_UP)
    fetch = fetcher()
    faults = [fetch(site / "", repeat=repeat).fault for repeat in (False, False, True, True)]
    assert faults == [None, Fault.EXCUSED, None, Fault.BROKEN]
    assert (len(site.hits), len({hit.port for hit in site.hits})) == (4, 3)


def test_a_last_try_broken_by_an_outage_is_not_the_url_s_fault(site, fetcher):
    site.routes["/"] = lambda hit: site.down() or HANG_UP
    assert fetcher()(site / "", last_try=True).fault is Fault.CUT_BY_OUTAGE


def test_a_failure_across_a_sleep_is_excused(site, fetcher, monkeypatch):
    awake = time.time
    site.routes["/"] = lambda hit: monkeypatch.setattr(time, "time", lambda: awake() + 3600) or HANG_UP
    assert fetcher()(site / "").fault is Fault.EXCUSED


_LINES = [
    b"Content-Length: 2",
    b"Content-Length: -1",
    b"Transfer-Encoding: chunked",
    b"Content-Encoding: br",
    b" x",
    b":",
]


@example([b"Content-Length: 2"], b"a")
@example([b"Content-Length: 2"], b"abc")
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(_LINES) | st.binary(max_size=12)), st.binary(max_size=12))
def test_any_head_gives_a_whole_body_or_a_named_failure(site, fetcher, lines, body):
    site.routes["/"] = [OK + b"".join(line + b"\r\n" for line in lines) + b"\r\n" + body, HANG_UP]
    fetch = fetcher()
    answer = fetch(site / "")
    if answer.ok:
        assert len(fetch.body) == answer.size
        if header(answer.headers, "content-length") == "2" and len(answer.headers) == 1:
            assert answer.size == 2
    else:
        assert answer.fault and answer.error.detail.isprintable() and fetch.body is None


@pytest.mark.parametrize("end", [b"\r\n", b"\n"])
@pytest.mark.parametrize("indent", [b" ", b"\t "])
def test_a_folded_header_becomes_one_line(site, fetcher, end, indent):
    site.routes["/"] = OK + b"X-Folded: a" + end + indent + b"b" + end + BODY
    assert header(fetcher()(site / "").headers, "x-folded") == "a b"


ZIPPED = gzip.compress(b"abc")


def chunked(body):
    return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)


@pytest.mark.parametrize(
    ("fields", "rest"),
    [
        (b"gzip, chunked", [chunked(ZIPPED)]),
        (b"X-Gzip ,Chunked,", [chunked(ZIPPED)]),
        (b"gzip\r\nTransfer-Encoding: chunked", [chunked(ZIPPED)]),
        (b"gzip, chunked\r\nContent-Encoding: gzip", [chunked(gzip.compress(ZIPPED))]),
        (b"gzip", [ZIPPED, HANG_UP]),
        (b"gzip\r\nContent-Length: %d" % len(ZIPPED), [ZIPPED]),
        (b"chunked\r\nTransfer-Encoding: chunked", [chunked(b"abc")]),
        (b"chunked, identity", [chunked(b"abc")]),
        (b"identity\r\nContent-Length: 3", [b"abc"]),
    ],
    ids=itertools.count(),
)
def test_transfer_codings_are_undone(site, fetcher, fields, rest):
    site.routes["/"] = [OK + b"Transfer-Encoding: " + fields + b"\r\n\r\n", *rest]
    fetch = fetcher(timeout=5)
    assert [(fetch(site / "").ok, fetch.body) for _ in range(2)] == [(True, b"abc")] * 2


@pytest.mark.parametrize(
    ("codings", "body", "reason"),
    [
        (b"compress, chunked", chunked(b"abc"), Reason.BAD_ENCODING),
        (b"rot13", b"nop", Reason.BAD_ENCODING),
        (b"chunked, gzip", gzip.compress(chunked(b"abc")), Reason.BAD_ENCODING),
        (b"gzip", ZIPPED[:-3], Reason.BODY_CUT_OFF),
        (b"gzip, chunked", chunked(gzip.compress(bytes(2000))), Reason.BODY_TOO_LARGE),
    ],
    ids=itertools.count(),
)
def test_a_transfer_coding_that_cannot_be_undone_gives_no_page(site, fetcher, codings, body, reason):
    site.routes["/"] = [OK + b"Transfer-Encoding: " + codings + b"\r\n\r\n" + body, HANG_UP]
    fetch = fetcher(max_size=1000)
    assert (fetch(site / "").cause.reason, fetch.body) == (reason, None)
