import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.web import media


@pytest.mark.parametrize(
    ("content_type", "start", "expected"),
    [
        ("TEXT/HTML;;charset=UTF-8", b"", True),
        ("application/xhtml+xml", b"", True),
        ("text/plain, text/html", b"", True),
        ("text/html, */*", b"", True),
        ("text/html, text/plain", b"<html>", False),
        ('text/plain; note="a, text/html"', b"<html>", False),
        ("application/octet-stream", b"<html>", False),
        (None, b"\n <!DOCTYPE html>", True),
        (None, b"\xef\xbb\xbf<p>", True),
        (None, "<html>".encode("utf-16"), True),
        (None, b'<?xml version="1.0"?>\n<html xmlns="x">', True),
        ("nonsense", b"<A href=x>", True),
        ("unknown/unknown", b"<!-- x -->", True),
        (None, b'<?xml version="1.0"?><!-- x --><urlset>', False),
        (None, b"<abc>", False),
        (None, b"%PDF-1.7 <html>", False),
        (None, b"", False),
    ],
)
def test_is_html(content_type, start, expected):
    assert media.is_html(content_type, start) is expected


@pytest.mark.parametrize(
    ("content_type", "expected"),
    [
        (None, None),
        ("text/html; charset=", None),
        ('text/html;; Charset="KOI8-R"', "koi8-r"),
        ("text/html charset=gbk", "gbk"),
        ("text/html; charset=gbk; charset=big5", "gbk"),
        ('text/html; x="; charset=gbk"', None),
        ("text/html; charset=gbk, text/html", "gbk"),
        ("text/plain; charset=gbk, text/html", None),
    ],
)
def test_charset(content_type, expected):
    assert media.charset(content_type) == expected


@given(st.text(), st.binary())
def test_no_parameter_changes_the_type(parameter, start):
    assert media.is_html("text/html;" + parameter.replace(",", ""), start)
