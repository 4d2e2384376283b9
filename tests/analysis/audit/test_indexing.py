"""Canonical URLs, noindex, hreflang and sitemaps."""

import pytest

from tests.support.scripted import Answer, moved, urlset
from tests.support.sites import sound, to

NOINDEX = '<meta name="robots" content="noindex">'


def canonical(*targets):
    return "".join(f'<link rel="canonical" href="{target}">' for target in targets)


def versions(**targets):
    return "".join(f'<link rel="alternate" hreflang="{code}" href="{url}">' for code, url in targets.items())


@pytest.fixture
def around(audit):
    """Audits a site whose page /x has this head, and gives the findings of one check."""

    def run(check, head, **more):
        routes = {"/": sound("home", to("/x", "/ok", "/gone", "/old", "/hidden", "/copy", "/de")), "/ok": sound("ok")}
        routes |= {"/old": moved("/ok"), "/hidden": sound("hidden", head=NOINDEX), "/x": sound("x", head=head, **more)}
        routes |= {"/copy": sound("copy", head=canonical("/ok")), "/de": sound("de", head=versions(en="/x"))}
        return {url for each, url, source in audit(routes) if each == check and source == "/x"}

    return run


@pytest.mark.parametrize("target", ["/gone", "/old", "/hidden", "/copy", "file:///x", "http://"])
def test_a_canonical_that_cannot_be_listed_is_bad(around, target):
    assert around("bad-canonical", canonical(target)) == {target}


@pytest.mark.parametrize("target", ["/x", "x", "/ok", "/never-linked", "https://www.example/x"])
def test_a_canonical_that_is_sound_or_unknown_is_not(around, target):
    assert around("bad-canonical", canonical(target, target)) == set()


def test_a_link_check_covers_versions_to_which_no_link_leads_and_adds_no_row_to_broken(audit, web):
    head = canonical("/gone") + versions(de="/old", fr="/fr", it="http://far.example/")
    routes = {"/": sound("home", to("/x"), canonical("/gone")), "/x": sound("x", head=versions(de="/old", fr="/fr"))}
    routes |= {"/old": moved("/fr"), "/fr": sound("fr")}
    assert audit(routes) == set() and web.asked == ["/", "/x"]
    assert audit(routes | {"/": sound("home", to("/x"), head)}, check_links=True) == {
        ("bad-canonical", "/gone", "/"),
        ("bad-hreflang", "/old", "/x"),
    }
    assert sorted(web.asked) == ["/", "/fr", "/gone", "/old", "/x"] and set(web.reasons) == {"/", "/x"}


def test_a_test_server_s_new_page_that_is_not_published_yet_is_only_a_warning(audit):
    new, lost = "http://www.example/new", "http://www.example/lost"
    routes = {
        "/": sound("home", to("/new")),
        "/new": sound("new", head=canonical(new)),
        "/sitemap.xml": urlset(new, lost),
    }
    found = audit(routes, check_links=True, sitemaps=True)
    assert found == {("unverified-link", new, "/sitemap.xml"), ("bad-sitemap-entry", lost, "/sitemap.xml")}


def test_two_canonicals_must_agree(around):
    assert around("bad-canonical", canonical("/x"), headers={"Link": "</ok>; rel=canonical"}) == {"/ok"}


def test_noindex_in_a_tag_or_a_header_for_us(audit):
    routes = {"/": sound("home", to("/a", "/b", "/c")), "/a": sound("a", head=NOINDEX)}
    routes |= {
        "/b": sound("b", headers={"X-Robots-Tag": "none"}),
        "/c": sound("c", headers={"X-Robots-Tag": "x: noindex"}),
    }
    assert audit(routes) == {("noindex", "/a", None), ("noindex", "/b", None)}


@pytest.mark.parametrize("code", ["en_GB", "en-UK", "jp", "english", ""])
def test_a_wrong_language_code(around, code):
    assert around("bad-hreflang", versions(**{code: "/de"})) == {"/de"}


def test_versions_must_exist_and_name_each_other(around):
    fine = {"de": "/de", "zh-Hant-TW": "/de", "es-419": "http://far.example/", "en": "/x", "x-default": "/old"}
    assert around("bad-hreflang", versions(**fine)) == set()
    assert around("bad-hreflang", versions(fr="/gone", it="/old", nl="/ok", de="/de")) == {"/gone", "/old", "/ok"}


def test_sitemap_entries_that_cannot_be_listed(audit):
    bad = "/gone", "/boom", "/old", "/hidden", "/copy", "/closed"
    routes = {"/": sound("home", head=canonical("https://www.example/")), "/sitemap.xml": urlset("/", "/busy", *bad)}
    routes |= {"/boom": 500, "/old": moved("/"), "/hidden": sound("hidden", head=NOINDEX), "/busy": 403}
    routes |= {"/copy": sound("copy", head=canonical("/")), "/robots.txt": Answer("User-agent: *\nDisallow: /closed")}
    others = {("unverified-link", "/busy", "/sitemap.xml"), ("noindex", "/hidden", None)}
    assert audit(routes, sitemaps=True) == {("bad-sitemap-entry", each, "/sitemap.xml") for each in bad} | others


ISLAND = {"/": sound("home", to("/old")), "/old": moved("/a"), "/a": sound("a", to("/b")), "/b": sound("b")}
ISLAND |= {"/x": sound("x", to("/y")), "/y": sound("y", to("/x")), "/sitemap.xml": urlset("/", "/a", "/b", "/x", "/y")}


@pytest.mark.parametrize("seed", ["/", "/sitemap.xml"])
def test_an_orphan_cannot_be_reached_by_links(audit, seed):
    assert audit(ISLAND, seed, sitemaps=True) == {("orphan", "/x", None), ("orphan", "/y", None)}


def test_a_crawl_that_was_cut_short_proves_no_orphan(audit):
    assert audit(ISLAND | {"/b": sound("b", to("/far"))}, sitemaps=True, max_hops=1) == set()
