import sqlite3
from contextlib import closing

import pytest

import pipecrawl
from pipecrawl.extract import scan
from pipecrawl.web import revalidation
from tests.support.scripted import HOME, Answer, page, urlset


def conditional(fresh, **not_modified):
    return lambda request: Answer(status=304, **not_modified) if "If-None-Match" in dict(request.headers) else fresh


@pytest.mark.parametrize(
    ("vary", "first", "second", "revalidated"),
    [
        ("Accept-Encoding, accept-language", ["Accept-Language: de"], ["Accept-Language: en"], False),
        ("Accept-Language", ["Accept-Language: de"], [], False),
        ("Cookie", [], ["Cookie: id=1"], False),
        ("*", ["X-Key: 1"], ["X-Key: 2"], False),
        ("Accept-Language", ["Accept-Language: de", "X-Key: 1"], ["accept-language: de", "X-Key: 2"], True),
        ("Accept-Encoding", ["Accept-Language: de"], [], True),
    ],
)
def test_a_copy_is_revalidated_only_for_the_variant_that_it_is(web, vary, first, second, revalidated):
    web.routes["/"] = conditional(page(headers={"ETag": '"1"', "Vary": vary}))
    web.start(header=first), web.start(header=second)
    assert ("If-None-Match" in dict(web.log[-1][0].headers)) is revalidated


def test_a_304_s_headers_update_the_stored_ones(web):
    fresh = page("/a", headers={"ETag": '"1"'})
    for headers in ({}, {"X-Robots-Tag": "nofollow", "Content-Type": "image/png"}, {}):
        web.routes["/"] = conditional(fresh, headers=headers)
        web.start(obey_nofollow=True)
    assert web.reasons == {"/": "fetched", "/a": "nofollow"}


@pytest.mark.parametrize(
    ("tag", "asked"), [('"a-gzip"', '"a", "a-gzip"'), ('W/"a-br"', 'W/"a", W/"a-br"'), ('"a-b"', '"a-b"')]
)
def test_a_tag_that_compression_has_changed_is_sent_in_both_forms(tag, asked):
    assert revalidation.conditions((("etag", tag),)) == (("If-None-Match", asked),)


@pytest.mark.parametrize(("status", "requests"), [(408, 3), (520, 3), (524, 3), (525, 1), (500, 1)])
def test_which_statuses_are_retried(web, status, requests):
    web.routes["/"] = status
    web.start()
    assert len(web.asked) == requests


@pytest.fixture
def scanned(monkeypatch):
    """The URLs of the pages that have been parsed."""
    urls, real = [], scan.scan
    monkeypatch.setattr(scan, "scan", lambda body, url, **options: urls.append(url) or real(body, url, **options))
    return urls


def everything(web):
    folder, latest = pipecrawl.open(web.folder), "WHERE crawl_id = (SELECT max(id) FROM crawls)"
    queries = (f"* FROM urls {latest}", f"* FROM links {latest}", f"url, title FROM pages {latest}")
    rows = [sorted(str({**row, "crawl_id": 0}) for row in folder.sql(f"SELECT {query}")) for query in queries]
    return rows, web.asked, list(folder.rank())


@pytest.fixture
def steady_site(web):
    """Its pages have two spellings of one link, a nofollow tag, an image and a parameter."""
    tagged = {"headers": {"ETag": '"1"'}}
    web.routes["/"] = conditional(page("/d/index.html", "/d/", "/b?utm=1", text="<img src=/i.png>", **tagged))
    web.routes["/d/index.html"] = conditional(page("/c", head='<meta name="robots" content="nofollow">', **tagged))
    web.routes["/c"] = conditional(page("/", **tagged))


@pytest.mark.parametrize("options", [{}, {"obey_nofollow": True}, {"check_links": True}, {"render": "auto"}])
def test_an_unchanged_page_is_not_parsed_again(web, steady_site, scanned, options):
    web.start(**options)
    first, _ = everything(web), scanned.clear()
    for _ in range(2):
        web.start(max_hops=9, **options)
        assert everything(web) == first and not scanned


@pytest.mark.parametrize(
    ("options", "link"),
    [({"strip_param": ["utm"]}, "/b"), ({"check_links": True}, "/i.png"), ({"user_agent": "other"}, "/b?utm=1")],
)
def test_other_settings_have_it_parsed_again_once(web, steady_site, scanned, options, link):
    web.start(), scanned.clear()
    web.start(**options), web.start(**options)
    assert link in web.reasons and scanned.count(f"{HOME}/") == 1


def on_database(web, statement):
    with closing(sqlite3.connect(web.folder / "crawl.db")) as db, db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("damage", ["substr(packed, 1, 30)", "substr(packed, 1, 16)", "'text'", "7"])
def test_a_damaged_scan_is_made_again(web, steady_site, scanned, damage):
    web.start()
    first, _ = everything(web), scanned.clear()
    on_database(web, f"UPDATE scan SET packed = {damage}")
    web.start(), web.start()
    assert everything(web) == first and scanned.count(f"{HOME}/") == 1


def test_a_304_that_changes_a_header_with_links_has_the_page_parsed_again(web):
    for headers in ({}, {"Link": "</next>; rel=next"}):
        web.routes["/"] = conditional(page(headers={"ETag": '"1"'}), headers=headers)
        web.start()
    assert "/next" in web.reasons


def test_the_scan_of_an_older_body_is_not_used(web):
    web.routes["/"] = page("/old", headers={"ETag": '"1"'})
    web.start()
    web.routes["/"] = page("/new")  # With no validator, its scan is not stored.
    web.start()
    web.routes["/sitemap.xml"] = urlset(("/", "2001-01-01"))
    web.routes["/start"] = page()
    web.start("/start", sitemaps=True, trust_lastmod=True)
    assert "/" not in web.asked and "/new" in web.reasons and "/old" not in web.reasons


@pytest.mark.parametrize(("headers", "scans"), [({}, 0), ({"ETag": '"2"'}, 1)])
def test_a_scan_goes_with_its_body_so_forget_leaves_none_of_its_words(web, headers, scans):
    web.routes["/"] = page("/old", headers={"ETag": '"1"'})
    web.start()
    old = on_database(web, "SELECT packed FROM scan")
    web.routes["/"] = page("/new", headers=headers)
    web.start()
    new = on_database(web, "SELECT packed FROM scan")
    assert len(new) == scans and old[0] not in new


def test_follow_sees_the_same_links_of_an_unchanged_page(web, scanned):
    web.routes["/"] = conditional(Answer('<a href="/2">2</a><a href="/2">Next</a>', headers={"ETag": '"1"'}))
    texts = []
    web.start()
    for _ in range(2):
        web.start(follow=lambda link: texts.append(link.text))
    assert texts == ["2", "Next"] * 2 and len(scanned) == 2
