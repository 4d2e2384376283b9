import pytest

from pipecrawl.extract import html, languages, metadata

URL = "http://a.example/d/p"


def read(page, **headers):
    pairs = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return metadata.read(html.parse(page.encode(), None), URL, pairs, "MyBot/1.0")


def ld(json):
    return f'<script type="application/ld+json">{json}</script>'


@pytest.mark.parametrize(
    ("page", "headers", "key", "expected"),
    [
        ("<html lang=pt_BR>", {"Content_Language": "en"}, "language", "pt-BR"),
        ("<html lang='{{ lang }}'>", {"Content_Language": "de"}, "language", "de"),
        ("<p>", {"Content_Language": "de, en"}, "language", None),
        ("<meta property=og:description content=B><meta name=Description content=' A\n b'>", {}, "description", "A b"),
        ("<meta name=description content=''><meta property=og:description content=B>", {}, "description", "B"),
        ("<base href=/b/><link rel='Canonical' href=x#y>", {}, "canonical", "http://a.example/b/x"),
        ("<base href=/b/>", {"Link": '<x>; rel="canonical"'}, "canonical", "http://a.example/d/x"),
        ("<link rel=canonical href=javascript:x>", {}, "canonical", None),
        ("<meta name=ROBOTS content='follow, NOINDEX'>", {}, "noindex", True),
        ("<meta name=mybot content=none>", {}, "noindex", True),
        ("<meta name=otherbot content=noindex><meta name=robots content=noimageindex>", {}, "noindex", False),
        ("", {"X_Robots_Tag": "noindex"}, "noindex", True),
        ("", {"X_Robots_Tag": "otherbot: noindex"}, "noindex", False),
        ("<meta http-equiv=Refresh content='0; url=/new'>", {}, "moves_on", True),
        ("<meta http-equiv=refresh content=300><meta http-equiv=refresh content='9; url=p?'>", {}, "moves_on", False),
        ("<noscript><meta http-equiv=refresh content='0; url=/plain'></noscript>", {}, "moves_on", False),
    ],
)
def test_what_a_page_declares(page, headers, key, expected):
    assert getattr(read(page, **headers), key) == expected


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<meta property=article:published_time content=2024-03-05T23:30:00-08:00>", "2024-03-05"),
        ("<meta name=citation_publication_date content=1987/3/5>", "1987-03-05"),
        ("<meta name=date content='March 5, 2024'>", "2024-03-05"),
        (ld('{"@graph": [{"dateModified": "2025-01-01"}, {"datePublished": "2024-03-05"}]}'), "2024-03-05"),
        ("<article><time class=updated datetime=2025-01-01></time><time datetime=2024-03-05></time>", "2024-03-05"),
        ("<span itemprop=datePublished>5 March 2024</span>", "2024-03-05"),
        ("<meta property=article:modified_time content=2024-03-05>", None),
        (ld('{"review": [{"datePublished": "2024-03-05"}]}') + ld("{oops"), None),
        ("<time pubdate datetime=2024-03-05></time><time pubdate datetime=2024-03-06></time>", None),
        ("<footer><time datetime=2024-03-05>Today</time></footer>", None),
        ("<article>Posted on <time datetime=2024-03-05>Tuesday</time>", "2024-03-05"),
        ("<article><header>Last updated on <time datetime=2024-03-05></time>", None),
        ("<article><p>The show is on <time datetime=2031-05-01>May Day</time>", None),
        ("<meta name=date content=soon>", None),
        ("<meta name=date content='03/05/2024 10:00 UTC'>", None),
        ("<meta name=date content=1970-01-01T00:00:00Z><meta name=pubdate content=2024-13-01>", None),
    ],
)
def test_only_a_date_of_publication_counts(page, expected):
    assert read(page).published == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Roggenmehl nimmt mehr Wasser auf als Weizenmehl, und deshalb bleibt das Brot auch länger frisch.", "de"),
        ("ライ麦パンは小麦のパンよりも長くおいしく食べられます。", "ja"),
        ("Page not found", None),
        ("", None),
    ],
)
def test_a_language_is_named_only_when_it_is_clear(text, expected):
    assert languages.language_of(text) == expected
