"""Other sites cannot use the console, and crawled content cannot run in it."""

from xml.etree import ElementTree

import pytest

from tests.support.sketch import HOME, Doc
from tests.ui.visitor import texts

VIEWS = ["/", "/watch", "/resume", "/tree", "/urls", f"/url?url={HOME}/", "/broken", "/diff", "/sql"]
VIEWS += ["/search?q=marquee", "/audit", "/audit?check=dead-link", "/map", "/map?colour=findings"]
POSTS = ["/", "/resume", "/stop", "/sql"]


@pytest.mark.parametrize("host", ["site.example", "127.0.0.1.site.example:8765", "localhost.site.example", "[::2]"])
def test_a_foreign_host_name_reads_nothing(visitor, host):
    response = visitor.client.get("/", headers={"Host": host})
    assert response.status_code == 403
    assert visitor.token not in response.text


@pytest.mark.parametrize(
    "headers",
    [{"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": HOME}, {"Origin": "null"}],
)
def test_a_request_from_another_site_is_refused_even_with_the_token(visitor, headers):
    responses = [visitor.client.get(view, headers=headers) for view in VIEWS]
    responses += [visitor.client.post(path, headers=headers, data={"token": visitor.token}) for path in POSTS]
    assert {(response.status_code, visitor.token in response.text) for response in responses} == {(403, False)}


@pytest.mark.parametrize("form", [{}, {"token": "wrong"}, {"token": "é"}])
def test_every_post_needs_the_token(visitor, form):
    posts = [rule.rule for rule in visitor.client.application.url_map.iter_rules() if "POST" in rule.methods]
    assert {path: visitor.client.post(path, data=form).status_code for path in posts} == dict.fromkeys(POSTS, 403)


def test_a_form_of_an_earlier_console_comes_back_as_typed_and_does_nothing(visitor, sketch, work):
    sketch.crawl({"/": []})
    forms = {"/": {"seeds": "http://127.0.0.1:9/", "exclude": "*.pdf"}, "/resume": {"limits": "a.example 3"}}
    for path, typed in (forms | {"/sql": {"query": "SELECT 7"}}).items():
        page = visitor.post(path, 403, token="earlier", **typed)
        assert {name: texts(page, f"#{name}")[0] for name in typed} == typed
        assert "restarted" in page.text and page.select_one("[name=token]")["value"] == visitor.token
        assert not page.select("#result")
    assert not list(work.path.glob(".pipecrawl-console*"))


def test_a_link_fills_in_nothing_that_changes_where_requests_go(visitor, sketch):
    sketch.crawl({"/": []})
    page = visitor.get("/resume", proxy="127.0.0.1:9", insecure="on", header="A: b", render="auto")
    assert not page.select("#proxy[value*='9'], #insecure[checked]") and texts(page, "#header") == [""]
    assert texts(page, "details[open] #render [selected]") == ["auto"]


def test_a_get_runs_no_query(visitor, sketch):
    sketch.crawl({"/": []})
    assert not visitor.get("/sql", query="SELECT 1", example="SELECT 1", format="csv").select("#result")


@pytest.mark.parametrize("path", ["/", "/nowhere"])
def test_the_headers(visitor, path):
    headers = visitor.client.get(path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == ("nosniff", "no-store")


def test_crawled_content_is_only_ever_text(visitor, sketch):
    markup = "\"'></pre></textarea><marquee onclick=x>\u202e"
    sketch.crawl(
        {
            "/": Doc(
                ((f"/{markup}", "link", markup),),
                markup.encode(),
                "text/html; charset=utf-8",
                markup,
                ((markup, markup),),
            )
        }
    )
    sketch.execute("UPDATE visit SET detail = ?", markup)
    source = visitor.get("/url", url=f"{HOME}/", show="source")
    pages = [*map(visitor.get, VIEWS), visitor.get("/tree", under=f"{HOME}/"), visitor.get("/urls", q=markup)]
    pages += [visitor.get("/url", url=f"{HOME}/", show=tab) for tab in ("headers", "findings", "duplicates")]
    pages += [
        visitor.get("/search", q=markup),
        visitor.get("/diff", url=f"{HOME}/"),
        visitor.get("/map", folder=markup),
    ]
    pages.append(visitor.post("/sql", 200, query="SELECT * FROM links"))
    assert not [page for page in [*pages, source] if page.select("marquee, [onclick]")]
    assert not [page for page in pages if "\u202e" in page.text]
    picture = ElementTree.fromstring(visitor.download("/map", format="svg"))
    assert {each.tag.partition("}")[2] for each in picture.iter()} == {"svg", "g", "rect", "text", "title"}
    assert texts(source, ".source") == [markup]
    assert all(each["src"].startswith("/static/") for page in pages for each in page.select("[src]"))
