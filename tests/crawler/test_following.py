"""What `follow` is asked, and what its answers do. `test_engine` checks the limits, the hops and the order."""

import pytest

import pipecrawl
from tests.support.scripted import HOME, Answer, moved, page, short, urlset


def is_next(link):
    return "next" in link.rel or link.text == "Next"


@pytest.mark.parametrize("parser", ["fast", "soup"])
@pytest.mark.parametrize(
    "body",
    [
        '<a href="/2">2</a> <a href="/2">Next</a>',
        '<a href="/2">2</a> <a href="2#list" rel=next>More</a>',
        '<link rel=next href="/2"><a href="/2">2</a>',
        '<a href="/2#list">2</a> <a href="/2#list">Next</a>',
        '<link rel=next href="/2">',
    ],
)
def test_a_next_link_is_seen_though_another_leads_to_the_same_page(web, body, parser):
    web.routes = {"/": Answer(f'{body}<a href="/3">3</a>'), "/2": page(), "/3": page()}
    web.start(follow=is_next, parser=parser)
    assert web.reasons == {"/": "fetched", "/2": "fetched", "/3": "not_accepted"}
    assert sorted(short(link.target) for link in pipecrawl.open(web.folder).links()) == ["/2", "/3"]


def test_it_is_asked_about_links_and_entries_but_not_about_seeds_redirects_or_assets(web):
    body = '<a href="/old">Old</a><a href="/old">Old</a><img src="/i.png">'
    web.routes = {"/": Answer(body), "/old": moved("/new"), "/new": page(), "/i.png": 200}
    web.routes["/sitemap.xml"], asked = urlset("/listed"), []
    web.start(sitemaps=True, check_links=True, follow=lambda link: asked.append(link) or link.kind == "link")
    assert asked == [
        pipecrawl.Link(f"{HOME}/", f"{HOME}/old", "Old", "", "link"),
        pipecrawl.Link(f"{HOME}/", f"{HOME}/listed", "", "", "sitemap"),
    ]
    assert web.pages == {"/", "/new"} and "/i.png" in web.asked and web.reasons["/listed"] == "not_accepted"


def test_it_is_asked_about_only_the_first_few_sections_of_a_page(web):
    web.routes, asked = {"/": Answer("".join(f'<a href="/a#{n}">{n}</a>' for n in range(99)))}, []
    web.start(follow=lambda link: asked.append(link.text))
    assert asked == ["0", "1", "2", "3"]


def test_other_rules_still_apply_and_lifting_them_frees_no_refused_link(web):
    anchors = "".join(f'<a href="/{name}" rel=nofollow>x</a>' for name in ("yes", "no"))
    web.routes = {"/": Answer(f'{anchors}<a href="/yes.pdf">x</a>'), "site.example": page()}
    web.start(follow=lambda link: "yes" in link.target, obey_nofollow=True, exclude="*.pdf")
    assert web.pages == {"/"}
    web.resume(follow=lambda link: True, obey_nofollow=False, exclude=[])
    assert web.pages == {"/", "/yes", "/yes.pdf"}


def test_a_refused_twin_is_not_fetched_in_place_of_an_accepted_one(web):
    web.routes = {"/": page("/l?a=1&b=2&c=3", "/l?b=2&a=1&c=3", "/l?c=3&b=2&a=1"), "site.example": page()}
    web.start(follow=lambda link: "?a=" not in link.target)
    assert web.asked == ["/", "/l?b=2&a=1&c=3"]


def test_a_page_that_follow_now_refuses_is_not_called_removed(web):
    web.routes = {"/": page("/a"), "/a": page("/b"), "/b": page()}
    web.start(follow=lambda link: True)
    web.start(follow=lambda link: False)
    assert web.changes == {"/a": "unknown", "/b": "unknown"}


def test_it_resumes_only_with_a_function_and_why_tells_of_open_questions(web):
    web.routes = {"/": page("/a"), "/a": page()}
    web.start(follow=lambda link: True, steps=6)
    assert "yet to judge" in pipecrawl.open(web.folder).why(f"{HOME}/a") and "in Python" in web.summary
    with pytest.raises(pipecrawl.InputError, match="follow"):
        web.resume()
    web.resume(follow=lambda link: True)
    assert web.asked == ["/a"]
