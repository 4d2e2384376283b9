import warnings

import pytest

from pipecrawl.extract.soup import make_soup


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("\ufeff<p>я".encode(), "text/html; charset=koi8-r"),
        ("<meta charset=utf-8><p>я".encode("koi8-r"), "text/html; charset=koi8-r"),
        ("<meta charset=koi8-r><p>я".encode("koi8-r"), None),
        ('<?xml version="1.0" encoding="iso-8859-1"?><p>я'.encode(), "text/html; charset=utf-8"),
        ("<p>я".encode("utf-16"), None),
    ],
)
def test_the_text_is_decoded_as_a_browser_does(body, content_type):
    assert make_soup(body, content_type).get_text() == "я"


def test_odd_pages_draw_no_warning():
    with warnings.catch_warnings(action="error"):
        assert make_soup(b"http://a.example/", None).get_text() == "http://a.example/"
