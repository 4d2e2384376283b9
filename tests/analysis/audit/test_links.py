import pytest

import pipecrawl
from tests.support.scripted import HOME, Answer, moved
from tests.support.sites import PNG, essay, image, sheet, sound, styled, to

OTHER = "http://other.example"


@pytest.mark.parametrize(
    ("answer", "own", "outside"),
    [
        (404, "dead-link", "dead-link"),
        (410, "dead-link", "dead-link"),
        (500, "server-error", "unverified-link"),
        (403, "unverified-link", "unverified-link"),
        (999, "unverified-link", "unverified-link"),
        (Answer(status=404, headers={"cf-mitigated": "challenge"}), "unverified-link", "unverified-link"),
    ],
)
def test_only_a_certain_failure_is_an_error(audit, answer, own, outside):
    routes = {"/": sound("home", to("/x", f"{OTHER}/x")), "/x": answer, f"{OTHER}/x": answer}
    assert audit(routes, check_links=True) == {(own, "/x", "/"), (outside, f"{OTHER}/x", "/")}


def test_a_link_is_told_as_the_page_has_it(audit, web):
    written = "/old#a", "/old#b", "/d/index.html?utm_x=1", "/loop"
    routes = {"/": sound("home", to(*written)), "/old": moved("/gone"), "/loop": moved("/loop")}
    assert audit(routes, strip_param=["utm_*"]) == {("dead-link", each, "/") for each in written}
    linked = {row["linked"] for row in pipecrawl.open(web.folder).broken()}
    assert linked == {HOME + each for each in written if each != "/old#b"}


def test_a_link_is_still_told_when_the_copy_of_its_page_is_lost(web):
    web.routes["/"] = sound("home", to("/gone#a"))
    web.start()
    for copy in web.folder.glob("cache/*.html"):
        copy.unlink()
    folder = pipecrawl.open(web.folder)
    assert [row["url"] for row in folder.audit()] == [row["linked"] for row in folder.broken()] == [f"{HOME}/gone"]


def test_a_seed_that_fails_is_a_finding_without_a_source(audit):
    assert audit({"/": sound("home")}, "/", "/gone") == {("dead-link", "/gone", None)}


def test_what_styles_and_previews_name_is_checked(audit):
    head = styled("/s.css") + '<meta property="og:image" content="/og.png"><style>p{background:url(/a.png)}</style>'
    routes = {"/": sound("home", '<p style="background:url(/b.png)">' + image("/ok.png"), head), "/ok.png": PNG}
    routes |= {"/s.css": sheet('@import "t.css";'), "/t.css": sheet("p{background:url(c.png)} /* url(no.png) */")}
    found = {("dead-link", f"/{name}.png", "/") for name in ("og", "a", "b")} | {("dead-link", "/c.png", "/t.css")}
    assert audit(routes) == set()
    assert audit(routes, check_links=True) == found


def test_two_redirects_are_a_chain_and_one_is_not(audit):
    routes = {"/": sound("home", to("/1", "/2")), "/1": moved("/2"), "/2": moved("/end"), "/end": sound("end")}
    assert audit(routes) == {("redirect-chain", "/1", "/")}


def test_a_link_that_robots_txt_forbids_is_unchecked_and_one_that_the_user_excludes_is_no_finding(audit):
    closed = Answer("User-agent: *\nDisallow: /no")
    routes = {"/": sound("home", to("/no", f"{OTHER}/no", "/skip")), "/robots.txt": closed}
    routes[f"{OTHER}/robots.txt"] = closed
    expected = {("unchecked-link", "/no", "/"), ("unchecked-link", f"{OTHER}/no", "/")}
    assert audit(routes, check_links=True, exclude=["*/skip"]) == expected


def test_other_people_s_pages_are_not_audited_unless_their_host_is_named(audit):
    routes = {"/": sound("home", to(f"{OTHER}/")), f"{OTHER}/": sound("other", to("/gone"), title="")}
    theirs = {("dead-link", f"{OTHER}/gone", f"{OTHER}/"), ("missing-title", f"{OTHER}/", None)}
    assert audit(routes, same_host=False) == set()
    assert audit(routes, "/", f"{OTHER}/") == theirs


@pytest.mark.parametrize(
    "page",
    [
        "<title>404 Not Found</title><h1>Not Found</h1>",
        "<title>Page not found | Bakery</title><h1>Bakery</h1><p>Try the search.",
        "<title>Bakery</title><main><h1>Oops! That page can&rsquo;t be found.</h1></main>"
        + f"<footer>{essay('f', 200)}",
        "<title>Bakery</title><h1>404</h1><p>Sorry, the page you are looking for does not exist.</p>",
        f"<title>Page not found | Acme</title><h1>Page not found</h1><footer>{essay('f', 100)}</footer>",
        "<title>Acme</title><h1>Oops!</h1><p>Sorry, the page you requested could not be found.</p>",
        "<title>Acme</title><header><h1>Acme</h1></header><main><h2>Page not found</h2><p>This loaf is stale.</main>",
        "<title>Acme: Page not found</title><p>Hmm.",
        "<title>Error 404 (Not Found)!!1</title><p>That is all.",
        "<title>Acme</title><h1>Sorry, we couldn't find the page you're looking for</h1>",
        "<title>Acme</title><h1>Item not found</h1><p>It may have been removed, or the link may be out of date.",
        "<title>404</title><h1>404</h1>",
        "<div>404 Not Found</div>",
        "<title>Bäckerei</title><h2>Seite nicht gefunden</h2>",
    ],
)
def test_a_page_that_only_says_not_found_is_a_soft_404(audit, page):
    routes = {"/": sound("home", to("/errors/x", "/old", "/404.html")), "/old": moved("/404.html")}
    found = audit(routes | {"/errors/x": Answer(page), "/404.html": Answer(page)})
    assert found == {("soft-404", "/errors/x", "/"), ("soft-404", "/old", "/")}


@pytest.mark.parametrize(
    "page",
    [
        f"<title>404 Not Found - HTTP</title><h1>404 Not Found</h1>{essay('status', 200)}",
        "<title>How to fix a page not found error</title><h1>How to fix a page not found error</h1><p>Add it.",
        "<title>404</title><h1>404</h1><p>The bus leaves every hour.",
        "<title>Not Found</title><h1>Not Found</h1><pre>raise NotFound()</pre>",
        "<title>404 Not Found - Glossary</title><h1>404 Not Found</h1><p>This status code says that a URL has no page.",
        "<title>File not found</title><h1>File not found</h1><p>If the installer says this, run it as administrator.",
        "<title>Not Found</title><h1>Not Found</h1><p>The second album, on 180 g vinyl. 24 euros.<button>Buy</button>",
        "<title>Fixing 404: Page not found</title><h1>Fixing 404: Page not found</h1><p>Add a redirect.",
        "<title>Search</title><h1>Nothing found</h1><p>Sorry, try other words.",
        "<title>Lost and not found</title><h1>Lost and not found</h1><p>A poem.",
    ],
)
def test_a_page_about_404s_is_none(audit, page):
    assert audit({"/": sound("home", to("/x")), "/x": Answer(page)}) == {("missing-description", "/x", None)}
