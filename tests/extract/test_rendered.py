import pytest

from pipecrawl.extract import html, rendered, scan
from tests.support.pages import PROSE

HOME = "http://a.example"


def scanned(body, url=f"{HOME}/"):
    return scan.scan(body, url, "text/html", soup=False, assets=False, strip=(), robot="pipecrawl", render="always")


def links(found):
    return [link.url.removeprefix(HOME) for link in found.links]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251"])
def test_the_browser_is_told_an_undeclared_encoding(encoding):
    body = ("<p>" + "Привет, это длинный русский текст. " * 5).encode(encoding)
    assert rendered.type_for_browser(body, "text/html").lower() == f"text/html; charset={encoding}"


def test_the_file_is_read_right_whatever_it_declares():
    file = rendered.as_file('<head><meta charset="koi8-r"></head><body>Привет', f"{HOME}/", f"{HOME}/")
    assert html.parse(file, None).select_one("body").text == "Привет"


@pytest.mark.parametrize(("head", "link"), [("", "/b/x"), ('<base href="/own/">', "/own/x")])
def test_links_start_from_where_the_page_has_gone(head, link):
    file = rendered.as_file(f'<head>{head}</head><a href="x">x</a>', f"{HOME}/", f"{HOME}/b/c")
    assert links(scanned(file)) == [link]


@pytest.mark.parametrize(("sent", "left", "is_lost"), [(20, 1, True), (20, 10, False), (2, 0, False)])
def test_a_page_that_has_wiped_its_text(sent, left, is_lost):
    body = f"<body><noscript>{PROSE * 20}</noscript>{PROSE * sent}".encode()
    assert rendered.has_lost_its_text(body, "text/html", scanned(f"<p>{PROSE * left}".encode())) is is_lost


def test_navigations_become_links():
    moves = [f"{HOME}/#/", f"{HOME}/", f"{HOME}/#/start", f"{HOME}/a", "about:blank"]
    found = rendered.with_navigations(scanned(b'<a href="/a">a</a>'), f"{HOME}/", moves, None, ())
    assert links(found) == ["/a", "/#/start"] and found.links[0].text == "a"


@pytest.mark.parametrize(("parameter", "expected"), [("id", ["/#/b"]), (None, ["/#/a?id=x", "/#/b?id=1", "/#/b?id=2"])])
def test_docsifys_links_to_headings_are_no_pages(parameter, expected):
    targets, url = ("#/a?id=x", "#/b?id=1", "#/b?id=2", "http://b.example/?id=1"), f"{HOME}/#/a"
    found = scanned("".join(f'<a href="{each}">x</a>' for each in targets).encode(), url)
    assert links(rendered.with_navigations(found, url, [], parameter, ())) == [*expected, targets[-1]]
