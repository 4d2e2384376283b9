"""What becomes of a body, with both transports."""

import gzip
import hashlib
import itertools
import time

import brotli
import pytest

from pipecrawl.errors import PipecrawlError
from pipecrawl.model.exchange import Fault
from pipecrawl.model.reasons import Reason
from pipecrawl.model.tasks import Task
from pipecrawl.web import robots
from tests.support.server import reply

ENDLESS_HEAD = b"HTTP/1.1 200 OK\r\n\r\n"


@pytest.mark.parametrize("body", [b"", b"<p>tea", bytes(range(256)) * 40_000], ids=len)
@pytest.mark.parametrize(
    ("encoding", "pack"),
    [(None, bytes), ("gzip", gzip.compress), ("br", lambda body: brotli.compress(body, quality=1))],
)
def test_a_body_is_decoded_hashed_and_saved(site, fetcher, body, encoding, pack):
    site.routes["/"] = reply(pack(body), headers={"Content-Encoding": encoding})
    fetch = fetcher()
    for answer in fetch(site / ""), fetch(site / ""):
        assert (answer.ok, answer.size, answer.sha256) == (True, len(body), hashlib.sha256(body).hexdigest())
    assert fetch.body == body and len({hit.port for hit in site.hits}) == 1


@pytest.mark.parametrize(("size", "fault"), [(1000, None), (1001, Fault.FINAL)])
@pytest.mark.parametrize("zipped", [False, True])
def test_the_size_cap_is_exact(site, fetcher, size, fault, zipped):
    body = b"x" * size
    site.routes["/"] = reply(gzip.compress(body), headers={"Content-Encoding": "gzip"}) if zipped else reply(body)
    fetch = fetcher(max_size=1000)
    assert (fetch(site / "").fault, fetch.body) == (fault, None if fault else body)


def test_an_endless_bomb_fails_and_leaves_the_next_request_alone(site, fetcher):
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n"
    site.routes["/"] = itertools.chain([head], itertools.repeat(gzip.compress(bytes(10**7))))
    fetch = fetcher(max_size=3 * 10**7, threads=1)
    assert (fetch(site / "").cause.reason, fetch.body) == (Reason.BODY_TOO_LARGE, None)
    assert fetch(site.page("/next")).ok


def test_a_long_robots_txt_is_cut_and_not_refused(site, fetcher):
    site.routes["/"] = itertools.chain([ENDLESS_HEAD], itertools.repeat(b"#" * 9999))
    answer = fetcher(max_size=10)(site / "", Task.ROBOTS)
    assert answer.ok and answer.size == robots.MAX_BYTES + 1


def test_a_check_waits_for_no_body_and_saves_nothing(site, fetcher):
    site.routes["/"] = ENDLESS_HEAD
    fetch = fetcher(timeout=3600)
    assert fetch(site / "", Task.CHECK).ok and fetch.body is None


@pytest.mark.parametrize(
    ("content_type", "body", "fault"),
    [("application/pdf", b"<html>", Fault.UNWANTED), (None, b"%PDF", Fault.UNWANTED), (None, b"<html>", None)],
)
def test_html_only_however_the_body_is_split(site, fetcher, content_type, body, fault):
    def split(hit):
        yield (whole := reply(body, type=content_type))[:-3]
        time.sleep(0.02)
        yield whole[-3:]

    site.routes["/"] = split
    fetch = fetcher(html_only=True)
    assert (fetch(site / "").fault, fetch.body) == (fault, None if fault else body)


@pytest.mark.parametrize(("span", "whole"), [("bytes 0-2/3", True), ("bytes 0-2/9", False)])
def test_part_of_a_body_is_no_page(site, fetcher, span, whole):
    site.routes["/"] = reply(b"abc", 206, {"Content-Range": span})
    assert fetcher()(site / "").ok is whole


def test_a_failed_write_blames_no_url(site, fetcher, tmp_path):
    fetch = fetcher()
    with pytest.raises(PipecrawlError, match="Cannot write"):
        fetch(site.page("/"), file=tmp_path / "gone" / "body")
    assert fetch(site / "").ok
