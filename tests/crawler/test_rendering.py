"""The engine's part in rendering, with the scripted web's stand-in for a browser."""

import random
from collections import Counter
from itertools import pairwise

import pytest

import pipecrawl
from pipecrawl.api import exporting
from pipecrawl.model.advice import Topic
from pipecrawl.schedule.scheduler import Outlook
from tests.support.apps import app, data, markdown, shell, why
from tests.support.pages import PROSE
from tests.support.scripted import DOWN, HOME, Answer, moved, page, short


def tagged(answer, tag):
    answer.headers = {"ETag": tag}
    return lambda request: Answer(status=304) if ("If-None-Match", tag) in request.headers else answer


def exported(web, folder):
    exporting.export(web.folder, exporting.Options("markdown"), folder, pytest.fail)
    return {file: file.read_text() for file in folder.rglob("*.md")}


@pytest.mark.parametrize("threads", [1, 10])
def test_the_rendered_document_gives_the_links_and_each_resource_is_fetched_once(web, threads):
    app(web, 60)
    assert web.start(render="auto", threads=threads, delay=2) is Outlook.DONE
    assert web.reasons == dict.fromkeys(("/", *(f"/{n}" for n in range(60))), "fetched")
    assert set(Counter(web.asked).values()) == {1}
    assert min(b - a for (_, a), (_, b) in pairwise(web.log)) > 1.999
    leaf = next(each for each in pipecrawl.open(web.folder).pages() if each.url.endswith("/7"))
    assert leaf.title == "Leaf 7. S" and "Leaf 7" in leaf.markdown and "Leaf 7" in leaf.soup.text
    assert leaf.body.decode() == shell().body
    assert len(list((web.folder / "cache").glob("*.html"))) == 61


def test_the_last_page_within_the_limit_gets_its_resources(web):
    app(web)
    web.start(render="always", max_pages=2)
    assert len(web.pages) == 2 and all(PROSE in each for each in markdown(web).values())


@pytest.mark.parametrize("seed", ["/", "/#/", "/index.html#!/"])
def test_hash_routes_are_pages_that_share_one_request(web, seed):
    app(web, prefix="#")
    web.routes |= {"/data!/": web.routes["/data/"], "/data/0": data("#/1#part", "#top", "#/2?utm=1")}
    web.start(seed, render="auto", strip_param=["utm"])
    assert web.pages == {seed.replace("index.html", ""), "/#/0", "/#/1", "/#/2"}
    assert len([each for each in web.asked if not each.startswith(("/data", "/app"))]) == 1
    assert "Leaf 1" in markdown(web)["/#/1"] and "rendered as" in why(web, "/#/1")


def test_without_rendering_a_hash_route_is_no_page(web):
    web.routes["/"] = page("#/a", "/b#/c")
    web.start("/#/start")
    assert set(web.reasons) == {"/", "/b"}


def test_a_redirect_keeps_the_route(web):
    app(web)
    web.routes["/old"] = moved("/new")
    web.start("/old#/1", render="auto")
    assert web.reasons == {"/old#/1": "redirected", "/new#/1": "fetched"}


def test_the_next_crawl_revalidates_and_sees_changed_data_behind_an_unchanged_shell(web):
    web.routes |= {"/": tagged(shell(), "a"), "/app.js": tagged(Answer("<p>Kept</p>"), "b"), "/data/": data()}
    web.start(render="auto")
    web.start(render="auto")
    assert web.changes == {}
    web.routes["/data/"] = data(text="Quite another text. " * 5)
    web.start(render="auto")
    assert [short(request.url) for request, _ in web.log if "If-None-Match" in dict(request.headers)] == [
        "/",
        "/app.js",
    ]
    folder = pipecrawl.open(web.folder)
    assert list(folder.diff(content=True)) == [{"url": HOME + "/", "change": "changed"}]
    assert PROSE in markdown(web, 2)["/"] and "Quite another" in markdown(web)["/"]
    rows = folder.sql("SELECT title, revalidated, rendered FROM pages ORDER BY crawl_id")
    assert [tuple(row.values()) for row in rows] == [(PROSE[:9], 0, 1), (PROSE[:9], 1, 1), ("Quite ano", 1, 1)]
    web.start()
    assert [tuple(row.values()) for row in folder.sql("SELECT title, rendered FROM pages WHERE crawl_id = 4")] == [
        (None, 0)
    ]


@pytest.mark.parametrize("spoiled", [{"/data/": 500}, {"/": shell("crash")}])
def test_a_night_of_bad_rendering_removes_nothing_and_spoils_no_file(web, spoiled, tmp_path):
    app(web)
    web.start(render="auto")
    files = exported(web, tmp_path / "docs")
    web.routes |= spoiled
    for _ in range(2):
        web.start(render="auto")
        assert web.changes == dict.fromkeys(("/", "/0", "/1", "/2"), "unknown")
        assert exported(web, tmp_path / "docs") == files


@pytest.mark.parametrize(("menu", "change"), [(500, "unknown"), (Answer(), "removed")])
def test_a_link_is_gone_only_if_its_page_was_rendered_whole(web, menu, change):
    web.routes |= {"/": shell("/data", "/menu"), "/data": data(), "/menu": Answer('<a href="/a">a</a>'), "/a": page()}
    web.start(render="auto")
    web.routes["/menu"] = menu
    web.start(render="auto")
    assert web.changes == {"/": "changed", "/a": change}


@pytest.mark.parametrize("way_in", [{"/old": moved("/new", 301)}, {"/": page("/new", text=PROSE)}])
@pytest.mark.parametrize(("new_data", "change"), [(500, "unknown"), (data(), "removed")])
def test_a_link_may_have_moved_to_a_new_page_that_is_badly_rendered(web, way_in, new_data, change):
    web.routes |= {"/": page("/old", text=PROSE), "/old": page("/x", text=PROSE), "/x": page()}
    web.start(render="auto")
    web.routes |= way_in | {"/new": shell("/data"), "/data": new_data}
    web.start(render="auto")
    assert web.changes["/x"] == change
    web.start(render="auto")
    assert "removed" not in web.changes.values()


def test_rendering_again_loses_no_page_while_the_server_is_down(web):
    app(web)
    web.start("/", "/0")
    routes, web.routes = web.routes, {"site.example": DOWN}
    web.resume(render="auto")
    assert web.reasons == dict.fromkeys(("/", "/0"), "render_incomplete")
    web.routes = routes | {"/": 404}
    web.clock += 400
    web.resume(retry_failed=True)
    assert web.pages == {"/", "/0", "/1", "/2"}


def test_a_crawl_without_rendering_does_not_call_the_rendered_pages_removed(web):
    app(web)
    web.start(render="auto")
    web.start()
    assert "removed" not in web.changes.values()


@pytest.mark.parametrize("prefix", ["", "#"])
@pytest.mark.parametrize("back_at", [100, 10_000])
def test_an_outage_leaves_no_half_empty_page(web, prefix, back_at):
    app(web, 20, prefix)
    for key, answer in list(web.routes.items()):
        web.routes[key] = lambda request, answer=answer: DOWN if 8.5 < web.clock < back_at else answer
    if web.start(render="auto", delay=1) is not Outlook.DONE:
        assert back_at > 1000 and web.having("waiting") | web.having("retry")
        web.clock = back_at
        web.resume()
    assert len(web.pages) == 21 and all(PROSE in each for each in markdown(web).values())


def test_a_page_that_cannot_be_rendered_is_kept_as_sent(web):
    web.routes |= {"/": page("/next", head='<script src="crash"></script>'), "/next": page()}
    web.start(render="always")
    assert web.reasons == {"/": "render_failed", "/next": "fetched"} and "crashed its tab" in why(web, "/")


def test_a_login_form_that_a_script_puts_in_the_place_of_a_page_is_a_wall(web):
    web.routes |= {"/": tagged(shell("/data/"), "a"), "/data/": data()}
    web.start(render="auto")
    web.routes["/data/"] = Answer('<title>Log in</title><form><input name="user"><input type="password"></form>')
    web.start(render="auto")
    assert web.reasons == {"/": "login_wall"}


def test_resume_renders_what_a_plain_crawl_has_left_empty(web):
    app(web)
    web.routes["/plain"] = page(text=PROSE)
    web.routes["/"] = page("/plain", "/1", text=PROSE)
    web.start()
    assert web.advice(Topic.SHELL)[0].command == ("resume", "--render", "auto")
    web.resume(render="auto")
    assert "Leaf 1" in markdown(web)["/1"] and web.rendered == ["/1"] and "JavaScript" not in web.summary
    assert web.asked == ["/app.js", "/data/1"] and web.pages == {"/", "/plain", "/1"}


def test_resume_loses_no_page_that_it_renders_again(web):
    web.routes |= {"/": page("/1", "/2"), "site.example": shell()}
    web.start()
    web.routes = {}
    web.resume(render="always", exclude=["*/1"], max_hops=0)
    assert web.pages == {"/", "/1", "/2"} and len(web.rendered) == 3


def test_resume_fetches_lost_files_again(web):
    app(web)
    web.start(render="auto")
    for file in (*(web.folder / "rendered").iterdir(), *(web.folder / "resources").iterdir()):
        file.write_text("x")
    web.resume()
    assert "Leaf 1" in markdown(web)["/1"]


@pytest.mark.parametrize("seed", range(8))
def test_kills_lose_nothing(web, seed):
    chance = random.Random(seed)
    app(web, 12, chance.choice(["", "#"]))
    outlook = web.start(render="auto", threads=chance.choice([1, 10]), steps=chance.randrange(30))
    while outlook is not Outlook.DONE:
        outlook = web.resume(steps=chance.randrange(60))
    assert len(web.pages) == 13 and all(PROSE in each for each in markdown(web).values())
