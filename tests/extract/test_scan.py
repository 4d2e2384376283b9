import pickle
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.extract import links
from pipecrawl.extract import scan as scanning
from pipecrawl.web import urls

SITE = "http://a.example"


def scan_with(soup, body, content_type="text/html", assets=False, strip=()):
    body = body if isinstance(body, bytes) else body.encode()
    return scanning.scan(body, f"{SITE}/a/p", content_type, soup=soup, assets=assets, strip=strip, robot="MyBot/1.0")


@pytest.fixture(params=["fast", "soup"])
def scan(request):
    return partial(scan_with, request.param == "soup")


def paths(found):
    return [link.spelling.removeprefix(SITE) for link in found.links]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<base target=_top><base href="/f/"><base href="/z/"><a href="x">', ["/f/x"]),
        ('<base href="http://["><a href=x>', ["/a/x"]),
        ('<base href="ftp://b.example/"><a href=x>', []),
        ('<a href=" \n /x\ty ">', ["/xy"]),
        ('<a href="/x #top">', ["/x%20"]),
        ('<a href="?a=1&copy=2&amp;b=4">', ["/a/p?a=1&copy=2&b=4"]),
        ("<a href=/first href=/second>", ["/first"]),
        ('<meta content="0; URL=\'/next\'" http-equiv="Refresh">', ["/next"]),
        ('<meta http-equiv=refresh content="1.5,/next">', ["/next"]),
        ('<meta http-equiv=refresh content="30"><meta http-equiv=refresh content="soon; url=/x">', []),
        ("<frameset><frame src=/menu></frameset>", ["/menu"]),
        ('<iframe src=/i></iframe><iframe src=""></iframe><map><area href=/m></map>', ["/i", "/m"]),
        ('<a href="http://[ip/">a</a><a href=mailto:x>b</a><a href=javascript:x>c</a><a href=/ok>', ["/ok"]),
        ('<a href="">a</a><a href=" #top">b</a><a href>c</a><a name=d>d</a>', []),
        ('<base href="/f/"><a href="#top">', ["/f/"]),
        ("<a href=p#top>", ["/a/p"]),
        ("<a href=/b#1>a</a><a href=/c>b</a><a href=../b#2>c</a>", ["/b", "/c"]),
        ("<a href=/d/>a</a><a href=/d/index.html>b</a>", ["/d/", "/d/index.html"]),
        ("<!-- <a href=/c> --><script>'<a href=/s>'</script><template><a href=/t></a></template>", []),
        ("<body><noscript><a href=/n>a</a></noscript></body></html><a href=/late>", ["/n", "/late"]),
        ("<img src=/i.png><script src=/s.js></script><link rel=stylesheet href=/s.css>", []),
        ("", []),
        pytest.param("<div>" * 5000 + "<a href=/deep>", ["/deep"], id="deep"),
    ],
)
def test_links(scan, body, expected):
    assert paths(scan(body)) == expected


@pytest.mark.parametrize(
    ("body", "charset", "expected"),
    [
        (b'\xef\xbb\xbf<a href="/\xc3\xa9">', "windows-1251", "/%C3%A9"),
        (b'<meta charset=utf-8><a href="/caf\xe9?q=\xe9">', "windows-1252", "/caf%C3%A9?q=%E9"),
        (b'<meta charset=windows-1251><a href="/\xff?\xff">', "nonsense", "/%D1%8F?%FF"),
        ('<a href="/é?é">'.encode("utf-16"), "", "/%C3%A9?%C3%A9"),
        ('<a href="/é?é">'.encode(), "\0\xff", "/%C3%A9?%C3%A9"),
    ],
)
def test_encodings(scan, body, charset, expected):
    assert paths(scan(body, f"text/html; charset={charset}")) == [expected]


def test_assets(scan):
    body = """<link rel="Shortcut Icon" href=/ico><link rel=canonical href=/no><script src=/js></script>
        <img src=/1 srcset="/2, /w_1,h_2/3 2x,/4 640w"><img src="data:,x"><img src=""><input src=/no>
        <video src=/v poster=/poster></video><a href=/1>"""
    found = scan(body, assets=True)
    assert paths(found) == ["/ico", "/js", "/1", "/2", "/w_1,h_2/3", "/4", "/v", "/poster", "/1"]
    assert [link.kind for link in found.links] == ["asset"] * 8 + ["link"]


def test_kinds_are_plain_text(scan):
    found = scan("<meta http-equiv=refresh content='0;url=/x'><iframe src=/x></iframe><a href=/x?s=1>", strip=["s"])
    assert [(link.url, link.kind) for link in found.links] == [(f"{SITE}/x", k) for k in ("refresh", "frame", "link")]
    assert b"Kind" not in pickle.dumps(found)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<a href=/x> one\n <b>t</b>wo<br>three&nbsp;</a>", "one two three"),
        ("<a href=/x></a><a href=/x#1>first</a><a href=/x>second</a>", "first"),
        ("<a href=/x> <img src=i alt=Logo> </a>", "Logo"),
        ("<a href=/x><img src=i alt=Logo>Home</a>", "Home"),
        ("<a href=/x><style>b{}</style><!-- c --><script></script>a\x1b</a>", "a"),
        ("<map><area href=/x alt=North></map>", "North"),
        pytest.param("<a href=/x>" + "y" * 9000, "y" * 200, id="long"),
    ],
)
def test_text(scan, body, text):
    assert [link.text for link in scan(body).links] == [text]


@pytest.mark.parametrize(
    ("rels", "expected"),
    [(["NoFollow  UGC"], "nofollow ugc"), (["nofollow", "next"], "next"), (["", "nofollow"], "")],
)
def test_a_followable_occurrence_wins(scan, rels, expected):
    found = scan("".join(f'<a href=/x rel="{rel}">text {n}</a>' for n, rel in enumerate(rels)))
    assert [(link.text, link.rel) for link in found.links] == [("text 0", expected)]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("ROBOTS", "noindex,NoFollow", True),
        ("mybot", "none", True),
        ("otherbot", "nofollow", False),
        ("robots", "follow, max-image-preview: none", False),
    ],
)
def test_robots_meta_tag(scan, name, content, expected):
    found = scan(f'<meta name={name} content="{content}"><meta name=robots content=all><a href=/x>')
    assert (found.nofollow, paths(found)) == (expected, ["/x"])


def test_title(scan):
    assert scan("<title> A &amp;\n B </title><title>C</title>").title == "A & B"
    assert scan("<body><svg><title>Icon</title></svg>").title is None
    assert scan("<title>" + "t" * 9000).title == "t" * links.MAX_TITLE


def test_nested_anchors_are_all_found(scan):
    assert len(scan("".join(f"<a href=/{n}><object>" for n in range(2000))).links) == 2000


def test_limits_are_noted(scan, monkeypatch):
    monkeypatch.setattr(links, "MAX_LINKS", 2)
    assert scan("<a href=/1><a href=/2><a href=/1>").note is None
    found = scan("<a href=/1><a href=/2><a href=/3><a href=/4><meta name=robots content=none>")
    assert (paths(found), found.nofollow) == (["/1", "/2"], True)
    assert "first 2 links" in found.note.detail


def test_a_page_cut_inside_a_character_keeps_its_encoding(scan, monkeypatch):
    monkeypatch.setattr(scanning, "MAX_BYTES", 30)
    found = scan("<a href=/é>some text</a><p>" + "é" * 9 + "<a href=/late>")
    assert paths(found) == ["/%C3%A9"]
    assert "only the first" in found.note.detail


PIECES = ["<a href=", "<base href=", "<title>", "<img srcset=", "<svg>", "<table>", "</a>", " rel=", "&#xD800;", "&#0;"]
markup = st.lists(st.sampled_from([*PIECES, *'>"/?#% \0é']).map(str.encode) | st.binary(max_size=3), max_size=30)


@given(markup, st.booleans(), st.sampled_from(["", "utf-8", "utf-16", "gbk", "iso-2022-jp", "x-user-defined"]))
def test_any_page_gives_normalized_links_and_storable_text(pieces, soup, charset):
    found = scan_with(soup, b"<a href=/x>" + b"".join(pieces), f"text/html;charset={charset}", assets=True)
    assert all(urls.normalize(link.spelling) == link[:2] for link in found.links)
    assert len({(link.spelling, link.kind) for link in found.links}) == len(found.links)
    assert b"\0" not in "".join([found.title or "", *map("".join, found.links)]).encode()


@pytest.mark.parametrize("manual", ["python3.11/html", "postgresql-doc-15/html", "sqlite3"])
def test_the_scanners_agree_on_real_pages(manual):
    pages = sorted(Path("/usr/share/doc", manual).rglob("*.html"))
    if not pages:
        pytest.skip(f"/usr/share/doc/{manual} is not installed")
    for page in pages[:: len(pages) // 10 + 1]:
        assert scan_with(False, page.read_bytes(), assets=True) == scan_with(True, page.read_bytes(), assets=True)


@pytest.mark.parametrize("empty", ['<script src="a.js?x=/>"/>', "<title/>", "<textarea />", "<iframe\n/>", "<style/>"])
def test_an_element_closes_itself_only_in_xhtml(scan, empty):
    page = f'<html><body>{empty}<a href="/next">Next</a></body></html>'
    assert paths(scan(page, "application/xhtml+xml; charset=utf-8")) == ["/next"]
    assert paths(scan_with(False, page, "text/html")) == []
