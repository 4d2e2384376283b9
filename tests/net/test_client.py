"""The client against mocked HTTP."""

import gzip
import hashlib

import pytest
import responses

from pipecrawl.errors import PipecrawlError
from pipecrawl.model.exchange import Fault
from pipecrawl.model.tasks import Task
from pipecrawl.web import robots

URL = "http://site.example/page"


@pytest.fixture
def mock():
    with responses.RequestsMock() as mocked:
        yield mocked


def test_a_page_is_decoded_hashed_and_saved(mock, fetcher):
    mock.get(URL, body=gzip.compress(b"<p>tea"), content_type="text/html", headers={"Content-Encoding": "gzip"})
    fetch = fetcher(user_agent="teabot/2")
    reply = fetch(URL, headers=(("accept", "text/html"),))
    assert (reply.ok, reply.html, reply.size, fetch.body) == (True, True, 6, b"<p>tea")
    assert reply.sha256 == hashlib.sha256(b"<p>tea").hexdigest()
    sent = mock.calls[0].request.headers
    assert (sent["User-Agent"], sent["Accept"]) == ("teabot/2", "text/html")


def test_a_redirect_is_reported_and_not_followed(mock, fetcher):
    mock.get(URL, status=301, headers=[("Location", "/caf\xe9"), ("Location", "/second")])
    fetch = fetcher()
    assert (fetch(URL).location, fetch.body, len(mock.calls)) == ("/caf%E9", None, 1)


@pytest.mark.parametrize(("size", "fault"), [(1000, None), (1001, Fault.FINAL)])
@pytest.mark.parametrize("zipped", [False, True])
def test_the_size_cap_is_exact(mock, fetcher, size, fault, zipped):
    body = b"x" * size
    mock.get(URL, body=gzip.compress(body) if zipped else body, headers={"Content-Encoding": "gzip"} if zipped else {})
    fetch = fetcher(max_size=1000)
    assert (fetch(URL).fault, fetch.body) == (fault, None if fault else body)


def test_a_long_robots_txt_is_cut_and_not_refused(mock, fetcher):
    mock.get(URL, body=b"#" * 5 * robots.MAX_BYTES)
    reply = fetcher(max_size=10)(URL, Task.ROBOTS)
    assert reply.ok and robots.MAX_BYTES < reply.size < 2 * robots.MAX_BYTES


def test_a_check_saves_nothing(mock, fetcher):
    mock.get(URL, body=b"x" * 100)
    fetch = fetcher(max_size=10)
    assert fetch(URL, Task.CHECK).ok and fetch.body is None


@pytest.mark.parametrize(
    ("content_type", "body", "fault"),
    [("application/pdf", b"<html>", Fault.UNWANTED), (None, b"%PDF", Fault.UNWANTED), (None, b"<html>", None)],
)
def test_html_only(mock, fetcher, content_type, body, fault):
    mock.get(URL, body=body, content_type=content_type)
    assert fetcher(html_only=True)(URL).fault is fault


@pytest.mark.parametrize(("span", "whole"), [("bytes 0-2/3", True), ("bytes 0-2/9", False)])
def test_part_of_a_body_is_no_page(mock, fetcher, span, whole):
    mock.get(URL, status=206, body=b"abc", headers={"Content-Range": span})
    assert fetcher()(URL).ok is whole


def test_a_failed_write_blames_no_url(mock, fetcher, tmp_path):
    mock.get(URL, body=b"abc")
    fetch = fetcher()
    fetch.file = tmp_path / "gone" / "body"
    with pytest.raises(PipecrawlError, match="Cannot write"):
        fetch(URL)
