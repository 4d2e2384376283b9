"""The engine's part in rendering, with the scripted web's stand-in for a browser."""

import random
from collections import Counter
from itertools import pairwise

import pytest

import pipecrawl
from pipecrawl.api import exporting
from pipecrawl.model.advice import Topic
from pipecrawl.schedule.scheduler import Outlook
from tests.support.pages import PROSE
from tests.support.scripted import DOWN, HANGING, HOME, Answer, moved, page, short

CDN = "http://cdn.example"


def shell(*scripts, **more):
    """Each page asks for /data/ITS_PATH, unless other scripts are named."""
    tags = "".join(f'<script src="{source}"></script>' for source in scripts or ("/app.js", "/dataPATH"))
    return Answer(f'<!doctype html><body><div id="app"></div>{tags}', **more)


def data(*links, text=PROSE, **more):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return Answer(f"<title>{text[:9]}</title><main><p>{text}</p>{anchors}</main>", **more)


def app(web, leaves=3, prefix=""):
    web.routes |= {"site.example": shell(), "/app.js": Answer("")}
    web.routes["/data/"] = data(*(f"{prefix}/{n}" for n in range(leaves)))
    web.routes |= {f"/data/{n}": data(text=f"Leaf {n}. {PROSE}") for n in range(leaves)}


def tagged(answer, tag):
    answer.headers = {"ETag": tag}
    return lambda request: Answer(status=304) if ("If-None-Match", tag) in request.headers else answer


def markdown(web, crawl=None):
    return {short(each.url): each.markdown for each in pipecrawl.open(web.folder).pages(crawl)}


def exported(web, folder):
    exporting.export(web.folder, exporting.Options("markdown"), folder, pytest.fail)
    return {file: file.read_text() for file in folder.rglob("*.md")}


def why(web, path):
    return pipecrawl.open(web.folder).why(HOME + path)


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


@pytest.mark.parametrize("seeds", [["/"], ["/", "/both"], ["/both", "/"]])
def test_a_url_that_is_both_page_and_resource_is_fetched_once(web, seeds):
    web.routes |= {"/": shell("/both", "/"), "/both": data("/both", seconds=1)}
    web.start(*seeds, render="auto")
    assert sorted(web.asked) == ["/", "/both"] and web.pages == {"/", "/both"}
    assert all(PROSE in each for each in markdown(web).values())


def test_a_negotiated_answer_is_never_taken_for_the_page(web):
    answers = iter([data("/item"), page(text="As HTML")])
    web.routes["/"] = Answer('<div id="app"></div><script negotiated src="/item"></script>')
    web.routes["/item"] = lambda request: next(answers)
    web.start(render="auto")
    assert markdown(web)["/item"] == "As HTML"


def test_a_link_check_does_not_ask_again(web):
    web.routes |= {"/": shell("/app.js", "/gone.js"), "/app.js": data()}
    web.start(render="auto", check_links=True)
    assert web.asked == ["/", "/app.js", "/gone.js"]
    assert [short(row["url"]) for row in pipecrawl.open(web.folder).broken()] == ["/gone.js"]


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


def test_a_crawl_without_rendering_does_not_call_the_rendered_pages_removed(web):
    app(web)
    web.start(render="auto")
    web.start()
    assert "removed" not in web.changes.values()


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("/private/a.js", {}, "robots.txt line 2"),
        (f"{CDN}/private/a.js", {}, "robots.txt line 2"),
        ("http://10.0.0.1/a.js", {}, "--allow-private"),
        ("/a.js", {"exclude": ["*.js"]}, "--exclude"),
        ("/logout", {"header": ["Authorization: secret"]}, "log-out"),
        (f"{CDN}/a.js", {"limits": True}, "limits file"),
    ],
)
def test_a_refused_resource_is_not_requested_and_why_lists_it(web, source, options, cause):
    rules = Answer("User-agent: *\nDisallow: /private")
    web.routes |= {"/": shell(source), "/robots.txt": rules, f"{CDN}/robots.txt": rules}
    if options.pop("limits", False):
        (web.folder / "limits.dat").write_text("site.example 5")
    web.start(render="auto", **options)
    assert web.asked == ["/"] and web.reasons == {"/": "fetched"}
    assert source in why(web, "/") and cause in why(web, "/")
    assert "looks empty although it was rendered" in web.advice(Topic.RENDER)[0].text


def test_other_hosts_serve_resources_without_cookies_or_secrets(web):
    web.routes["/"] = shell(f"{CDN}/a.js", f"{CDN}/b.js", "/c.js", headers={"Set-Cookie": "own=1"})
    web.routes["cdn.example"] = data(headers={"Set-Cookie": "tracker=1"})
    web.start(render="auto", same_host=True, header=["X-Key: secret"])
    sent = {short(request.url): dict(request.headers) for request, _ in web.log}
    assert sent[f"{CDN}/b.js"] == {} and sent["/c.js"] == {"X-Key": "secret", "Cookie": "own=1"}
    assert web.reasons == {"/": "fetched"}


@pytest.mark.parametrize("answer", [503, DOWN, HANGING])
def test_a_failing_third_party_holds_up_no_page_and_a_retry_mends_it(web, answer):
    app(web, 60)
    web.routes |= {"site.example": shell("/dataPATH", f"{CDN}/PATH"), "cdn.example": answer}
    assert web.start(render="auto") is Outlook.DONE
    assert len(web.having("render_incomplete")) == 61 and "Leaf 5" in markdown(web)["/5"]
    assert f"{CDN}//" in web.advice(Topic.RENDER)[0].text
    web.routes["cdn.example"] = Answer()
    web.resume(retry_failed=True)
    assert len(web.pages) == 61 and "/data/5" not in web.asked


@pytest.mark.parametrize(
    ("source", "reason"),
    [(f"{CDN}/fonts.css", "fetched"), (f"{CDN}/a.js", "render_incomplete"), ("/own.css", "render_incomplete")],
)
def test_a_page_is_whole_without_another_site_s_style(web, source, reason):
    web.routes |= {"/": shell(source, "/data"), "/data": data(), source: 500}
    web.start(render="auto")
    assert web.reasons == {"/": reason} and source in why(web, "/")


def test_no_page_waits_for_ever_for_a_robots_txt_that_has_moved_to_a_dead_host(web):
    web.routes |= {"/": shell("http://dying.example/a.js", f"{CDN}/a.js"), "dying.example": Answer()}
    web.routes |= {f"{CDN}/robots.txt": moved("http://dying.example/rules"), "http://dying.example/rules": DOWN}
    web.start(render="auto")
    assert web.reasons == {"/": "render_incomplete"}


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
    assert web.asked == ["/", "/app.js", "/data/1"] and web.pages == {"/", "/plain", "/1"}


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


def complete(number, script, links=()):
    return page(*links, text=f"{PROSE} {number} " * 5, head=f'<script src="{script}"></script>')


def site_of_templates(web, count, script_of):
    web.routes["/"] = page(*(f"/{n}" for n in range(count)))
    web.routes |= {f"/{n}": complete(n, script_of(n)) for n in range(count)}
    web.routes |= {"/stats.js": Answer("<p>Copy</p>"), "/more.js": Answer("<p>Prices follow in this table.</p>")}


def test_auto_only_samples_pages_that_gain_nothing(web):
    site_of_templates(web, 120, lambda n: "/stats.js")
    web.start(render="auto")
    assert len(web.pages) == 121 and len(web.rendered) == 3
    assert list(pipecrawl.open(web.folder).sql("SELECT sum(rendered) AS n FROM pages")) == [{"n": 0}]
    assert not (web.folder / "rendered").exists()


def test_auto_renders_every_page_of_a_template_that_gains_text(web):
    site_of_templates(web, 60, lambda n: "/more.js" if n % 6 == 5 else "/stats.js")
    web.start(render="auto")
    assert {url for url, text in markdown(web).items() if "Prices" in text} == {f"/{n}" for n in range(5, 60, 6)}
    assert len(web.rendered) == 12 and not web.advice(Topic.LATE_SAMPLE)


def test_auto_says_when_a_later_sample_proves_its_guess_wrong(web):
    site_of_templates(web, 15, lambda n: "/textPATH")
    web.routes |= {f"/text/{n}": web.routes["/more.js"] for n in range(1, 15)}
    web.start(render="auto", threads=1)
    assert "8 pages" in web.advice(Topic.LATE_SAMPLE)[0].text
    web.resume(render="always")
    assert sum("Prices" in text for text in markdown(web).values()) == 14


def test_auto_follows_the_links_of_a_menu_that_a_script_builds(web):
    site_of_templates(web, 30, lambda n: "/menu.js")
    web.routes |= {"/menu.js": Answer('<nav><a href="/hidden">x</a></nav>'), "/hidden": page()}
    web.start(render="auto")
    assert "/hidden" in web.pages and len(web.rendered) <= 6
