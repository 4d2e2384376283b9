"""A flag that `resume` switches off no longer applies, also to the URLs that the crawl already knows."""

import pytest

from tests.support.scripted import Answer, page, urlset


@pytest.mark.parametrize(
    ("flag", "freed"),
    [
        ("same_host", "http://b.example/"),
        ("same_site", "http://b.example/"),
        ("obey_nofollow", "/n"),
    ],
)
def test_what_it_held_back_is_fetched(web, flag, freed):
    web.routes = {"/n": page(), "b.example": page()}
    web.routes["/"] = Answer('<a href="http://b.example/">b</a><a rel=nofollow href="/n">n</a>')
    web.start(**{flag: True})
    assert freed not in web.pages
    web.resume(**{flag: False})
    assert freed in web.pages


@pytest.mark.parametrize("flag", ["sitemaps", "check_links", "assets"])
def test_what_it_asked_for_is_dropped(web, flag):
    web.routes = {"/": Answer('<a href="/a">a</a><img src="/i.png">'), "/a": page(), "/sitemap.xml": urlset("/b")}
    web.start(**{flag: True}, steps=7)
    assert web.pages == {"/"}
    web.resume(**{flag: False})
    assert web.asked == ["/a"]
