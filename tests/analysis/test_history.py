import pytest

import pipecrawl
from pipecrawl.api import answers
from tests.analysis.conftest import changes
from tests.support.scripted import ScriptedWeb, page, urlset
from tests.support.server import redirect, reply
from tests.support.sketch import Doc, Sketch, To


def test_each_kind_of_change_is_told_once(night):
    assert set(night({"/": ["/a", "/b", "/c", "/d"], "/a": [], "/b": [], "/c": [], "/d": []}).values()) == {"added"}
    web = {"/": ["/a", "/b", "/c"], "/a": Doc(body=b"new"), "/b": To("/e"), "/c": 410, "/e": []}
    assert night(web) == {"/a": "changed", "/b": "moved", "/c": "removed", "/d": "removed", "/e": "added"}
    assert night(web) == {}
    assert night(web | {"/b": ["/e"], "/c": []}) == {"/b": "added", "/c": "added"}


@pytest.mark.parametrize("trouble", [503, 403, "robots", "hop_limit", "excluded", To("/a")])
def test_unknown_is_repeated_until_it_is_settled(night, trouble):
    night({"/": ["/a"], "/a": ["/b"], "/b": ["/c"], "/c": []})
    for _ in range(3):
        assert night({"/": ["/a"], "/a": trouble}) == {"/a": "unknown", "/b": "unknown", "/c": "unknown"}
    assert night({"/": ["/a"], "/a": ["/b"], "/b": Doc(body=b"new")}) == {"/b": "changed", "/c": "removed"}


def test_a_chain_and_a_ring_are_removed_as_a_whole(night):
    night({"/": ["/a"], "/a": ["/b"], "/b": ["/c"], "/c": ["/a", "/b"]})
    assert night({"/": []}) == {"/a": "removed", "/b": "removed", "/c": "removed"}


def test_a_referrer_that_has_been_unread_for_several_crawls_still_counts(night):
    night({"/": ["/a", "/x"], "/a": ["/x"], "/x": []})
    night({"/": ["/a", "/x"], "/a": 500, "/x": []})
    assert night({"/": ["/a"], "/a": 500}) == {"/a": "unknown", "/x": "unknown"}
    assert night({"/": ["/a"], "/a": 404}) == {"/a": "removed", "/x": "removed"}


def test_a_redirect_is_a_referrer(night):
    night({"/": ["/go"], "/go": To("/x"), "/x": []})
    assert night({"/": ["/go"], "/go": 503}) == {"/x": "unknown"}
    assert night({"/": []}) == {"/x": "removed"}


def test_a_seed_that_moves_to_an_unreadable_page_proves_nothing(night):
    night({"/": ["/a", "/b"], "/a": [], "/b": []})
    assert night({"/": To("/down"), "/down": 503}) == {"/": "moved", "/a": "unknown", "/b": "unknown"}
    assert night({"/": To("/down"), "/down": 503}) == {"/a": "unknown", "/b": "unknown"}
    assert night({"/": To("/new"), "/new": ["/a"], "/a": []}) == {"/new": "added", "/b": "removed"}


@pytest.mark.parametrize(
    "difference",
    [
        {"status": "interrupted"},
        {"seeds": ["/", "/z"]},
        {"max_hops": 3},
        {"exclude": ["*z"]},
        {"limits": {"x": 1}},
        {"same_site": True},
    ],
)
def test_only_a_finished_crawl_of_the_same_scope_proves_by_absence(night, difference):
    night({"/": ["/a", "/b"], "/a": [], "/b": []})
    assert night({"/": ["/b"]}, **difference) == {"/a": "unknown", "/b": "removed"}
    assert night({"/": []}, threads=3, max_pages=99, same_site=False) == {"/a": "removed"}


def test_a_link_may_have_moved_to_a_page_that_a_limit_held_back(night):
    other = "http://other.example/"
    night({"/": ["/a"], "/a": []})
    assert night({"/": ["/page2"], "/page2": "queued"}, max_pages=1) == {"/a": "unknown"}
    assert night({"/": [other], other: "queued"}, max_pages=1) == {"/a": "removed"}


def test_pages_left_over_from_a_wider_scope_hold_up_no_deletion(night):
    night({"/": ["/blog", "/a"], "/blog": ["/a"], "/a": []})
    night({"/": ["/blog", "/a"], "/blog": "excluded", "/a": []}, exclude=["*/blog"])
    assert night({"/": ["/blog"], "/blog": "excluded"}, exclude=["*/blog"]) == {"/blog": "unknown", "/a": "removed"}


def test_two_named_crawls(tmp_path):
    sketch = Sketch(tmp_path)
    sketch.crawl({"/": ["/a"], "/a": []})
    sketch.crawl({"/": ["/a", "/brief"], "/brief": []})
    sketch.crawl({"/": ["/b"], "/b": []})
    assert changes(tmp_path, 1, 3) == {"/a": "removed", "/b": "added"}
    assert changes(tmp_path, None, 2) == {"/a": "removed", "/brief": "added"}
    for numbers in [(3, 1), (2, 2), (1, 4), (0, 1)]:
        with pytest.raises(pipecrawl.InputError):
            changes(tmp_path, *numbers)


@pytest.mark.parametrize("more_seeds", [[], ["/sitemap.xml"]], ids=["sought", "crawled as a page"])
def test_a_page_known_only_from_a_sitemap_needs_the_sitemap_read_whole(tmp_path, more_seeds):
    def night(sitemap):
        web.routes = {"/sitemap.xml": sitemap, **dict.fromkeys(["/", "/a", "/b"], page())}
        web.start("/", *more_seeds, sitemaps=True, retries=0)
        answers.forget_crawls(tmp_path, keep=1)
        return {url: change for url, change in web.changes.items() if url != "/sitemap.xml"}

    web, cut_off = ScriptedWeb(tmp_path), urlset("/a")
    cut_off.body = cut_off.body.replace("</urlset>", "<url><lo")
    night(urlset("/a", "/b"))
    assert night(500) == night(page(text="Back soon")) == {"/a": "unknown", "/b": "unknown"}
    assert night(cut_off) == {"/b": "unknown"}
    assert night(urlset("/a")) == {"/b": "removed"}


def test_a_broken_sitemap_on_another_host_proves_nothing_either(new_site, work, crawl):
    site, mirror = new_site(), new_site()
    site.robots(f"Sitemap: {site / 'one.xml'}\nSitemap: {mirror / 'two.xml'}")
    site.routes["/one.xml"] = reply(f"<urlset><url><loc>{site.page('/a')}</loc></url></urlset>")
    for second in (f"<urlset><url><loc>{site.page('/b')}</loc></url></urlset>", "<html><p>Back soon"):
        mirror.routes["/two.xml"] = reply(second)
        crawl(site.page("/"), sitemaps=True)
    assert changes(work.path) == {site / "b": "unknown"}


def test_a_page_that_only_a_link_check_reaches_is_removed(new_site, work, crawl):
    site, outside = new_site(), new_site()
    outside.routes["/back"] = redirect(site.page("/a", site.page("/behind")))
    site.routes["/photo"] = reply(b"png", type="image/png")
    for links in (["/a", "/photo"], []):
        home = site.page("/", outside / "back", *links, text='<img src="/photo">')
        crawl(home, same_host=True, check_links=True)
    assert changes(work.path) == {home: "changed"} | {site / path: "removed" for path in ("a", "behind", "photo")}
