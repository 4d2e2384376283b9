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


@pytest.mark.parametrize(
    ("text", "encoding", "opening", "content_type"),
    [
        ("Привет", "cp1251", "<p>", "text/html"),
        ("パンを焼くのが好きです", "cp932", "<p>", None),
        ("Größe, café", "cp1252", "<p>", "text/html"),
        ("Да", "cp1251", '<?xml version="1.0" encoding="windows-1251"?><p>', "text/html"),
        ("Да", "cp1251", "<?xml version='1.0' encoding='cp1251'?><meta charset='koi8-r'/>", "application/xhtml+xml"),
        ("Да", "koi8-r", '<?xml version="1.0" encoding="cp1251"?><meta charset="koi8-r">', "text/html"),
        ("Да", "utf-8", '<?xml version="1.0" encoding="UTF-16"?><p>', "application/xhtml+xml"),
        ("Да", "utf-8", '<?xml version="1.0" encoding="no-such"?><p>', "application/xhtml+xml"),
    ],
)
def test_an_encoding_that_the_header_does_not_name(text, encoding, opening, content_type):
    assert make_soup((opening + text).encode(encoding), content_type).get_text() == text
