"""What a browser's requests get, and how often they reach the server."""

from collections import Counter

import pytest

import pipecrawl
from pipecrawl.crawler.wishes import Wish
from pipecrawl.model.advice import Topic
from pipecrawl.schedule.scheduler import Outlook
from tests.support.apps import CDN, app, data, markdown, shell, why
from tests.support.pages import PROSE
from tests.support.scripted import DOWN, HANGING, HOME, Answer, moved, page, short


@pytest.mark.parametrize("seeds", [["/"], ["/", "/both"], ["/both", "/"]])
def test_a_url_that_is_both_page_and_resource_is_fetched_once(web, seeds):
    web.routes |= {"/": shell("/both", "/"), "/both": data("/both", seconds=1)}
    web.start(*seeds, render="auto")
    assert sorted(web.asked) == ["/", "/both"] and web.pages == {"/", "/both"}
    assert all(PROSE in each for each in markdown(web).values())


def test_a_negotiated_answer_is_never_taken_for_the_page(web):
    answers = iter([data("/item"), page(text="As HTML")])
    web.routes["/"] = Answer('<div id="app"></div><script accept="a/b" src="/item"></script>')
    web.routes["/item"] = lambda request: next(answers)
    web.start(render="auto")
    assert markdown(web)["/item"] == "As HTML"


def test_requests_with_other_headers_get_their_own_answers(web):
    tags = "".join(f'<script accept="{kind}" src="/item"></script>' for kind in ("one", "two", "one"))
    web.routes["/"] = Answer(f'<div id="app"></div>{tags}')
    web.routes["/item"] = lambda request: Answer(f"<p>{dict(request.headers)['Accept']}</p>")
    web.start(render="auto")
    assert markdown(web)["/"].split() == ["one", "two", "one"] and web.asked == ["/", "/item", "/item"]


@pytest.mark.parametrize(("allowed", "requests"), [("*", 1), ("its own", 2)])
def test_each_origin_gets_the_consent_that_is_meant_for_it(web, allowed, requests):
    def api(request):
        return data(headers={"Access-Control-Allow-Origin": "*" if allowed == "*" else dict(request.headers)["Origin"]})

    seeds = [f"http://{host}.example/{n}" for host in ("one", "two") for n in range(3)]
    web.routes = dict.fromkeys(seeds, Answer(f'<div id="app"></div><script cors src="{CDN}/api"></script>'))
    web.routes[f"{CDN}/api"] = api
    web.start(*seeds, render="auto")
    assert [PROSE in each for each in markdown(web).values()] == [True] * 6
    assert web.asked.count(f"{CDN}/api") == requests


@pytest.mark.parametrize("first", ["/", f"{CDN}/"])
def test_a_page_never_gets_what_another_site_shows_only_to_us(web, first):
    web.routes |= {"site.example": shell(f"{HOME}/me"), "cdn.example": shell(f"{HOME}/me")}
    web.routes["/me"] = lambda request: Answer(f"<p>Hello, {dict(request.headers).get('X-User', 'guest')}</p>")
    web.start(first, "/", f"{CDN}/", render="auto", header=["X-User: owner"], threads=1)
    assert markdown(web) == {"/": "Hello, owner", f"{CDN}/": "Hello, guest"}


def greeting(request):
    return Answer(f"<p>Hello, {dict(request.headers).get('Cookie', 'guest')}</p>")


@pytest.mark.parametrize(("own_page", "pages"), [(shell("/me"), 1), (page("/me"), 2)])
def test_a_private_answer_stays_private_after_a_resume_has_emptied_the_jar(web, own_page, pages):
    web.routes |= {"/": Answer(own_page.body, headers={"Set-Cookie": "id=1"}), f"{CDN}/": shell(f"{HOME}/me")}
    web.routes["/me"] = lambda request: Answer(f'{greeting(request).body}<a href="{CDN}/"></a>')
    web.start(render="auto", max_pages=pages)
    assert "Hello, id=1" in markdown(web).values()
    web.resume(max_pages=9)
    assert markdown(web)[f"{CDN}/"] == "Hello, guest"


def test_an_answer_is_private_if_a_cookie_comes_while_its_request_waits(web):
    web.routes |= {"/": shell("/me"), "/login": page(headers={"Set-Cookie": "id=1"}, seconds=4), "/me": greeting}
    web.routes[f"{CDN}/"] = shell(f"{HOME}/me", seconds=2)
    web.start("/", "/login", f"{CDN}/", render="auto", delay=0)
    assert (markdown(web)["/"], markdown(web)[f"{CDN}/"]) == ("Hello, id=1", "Hello, guest")


def test_two_sites_share_what_was_fetched_without_cookies(web):
    web.routes |= {"/": shell("/me"), f"{CDN}/": shell(f"{HOME}/me"), "/me": greeting}
    web.start("/", f"{CDN}/", render="auto", threads=1)
    assert web.asked.count("/me") == 1 and set(markdown(web).values()) == {"Hello, guest"}


@pytest.mark.parametrize("headers", [{"Vary": "Origin"}, {"Access-Control-Allow-Origin": "http://other.example"}])
def test_an_origin_that_was_refused_does_not_ask_again(web, headers):
    web.routes["/"] = Answer(f'<div id="app"></div><script cors src="{CDN}/api"></script>')
    web.routes[f"{CDN}/api"] = data(headers=headers)
    web.start(render="auto")
    assert web.asked == ["/", f"{CDN}/api"]


def test_requests_that_differ_only_in_a_tracing_header_share_an_answer():
    wishes = [Wish(HOME, (("X-Key", key), ("X-Request-Id", number)), True) for key, number in ("a1", "a2", "b2")]
    first, second, third = (wish.asked_as(has_session=False) for wish in wishes)
    assert first == second != third


@pytest.mark.parametrize(("seed", "gated"), [("/", "/data/"), ("/#/", "/")])
def test_a_gate_that_hands_out_a_cookie_is_passed(web, seed, gated):
    web.routes |= {"/": shell("/data/"), "/data/": data()}
    behind = web.routes[gated]
    web.routes[gated] = lambda request: behind if "Cookie" in dict(request.headers) else moved("/gate")
    web.routes["/gate"] = Answer(status=302, headers={"Location": gated, "Set-Cookie": "pass=1"})
    web.start(seed, render="auto")
    assert PROSE in markdown(web)[seed] and web.asked.count(gated) == 2


def test_each_origin_passes_the_gate(web):
    api, seeds = "http://api.site.example", ("/", "http://www.site.example/")

    def gate(request):
        sent = dict(request.headers)
        headers = {"Access-Control-Allow-Origin": sent["Origin"]}
        if request.url.endswith("/gate"):
            return Answer(status=302, headers=headers | {"Location": "/data", "Set-Cookie": "pass=1"})
        return (
            data(headers=headers) if "Cookie" in sent else Answer(status=302, headers=headers | {"Location": "/gate"})
        )

    web.routes = dict.fromkeys(seeds, Answer(f'<div id="app"></div><script cors src="{api}/data"></script>'))
    web.routes["api.site.example"] = gate
    web.start(*seeds, render="auto")
    assert [PROSE in each for each in markdown(web).values()] == [True, True]


def test_a_page_s_redirect_is_not_taken_over_once_there_are_cookies(web):
    web.routes |= {"/": page("/data", "/app"), "/app": shell("/login", "/data", seconds=3), "/denied": page()}
    web.routes["/login"] = Answer(headers={"Set-Cookie": "pass=1"})
    web.routes["/data"] = lambda request: data() if "Cookie" in dict(request.headers) else moved("/denied")
    web.start(render="auto")
    assert PROSE in markdown(web)["/app"]


def test_a_resource_s_redirect_is_asked_for_once(web):
    app(web, 20)
    web.routes |= {"/app.js": moved("/app.2.js"), "/app.2.js": Answer("")}
    web.start(render="auto")
    assert len(web.pages) == 21 and set(Counter(web.asked).values()) == {1}


def test_a_link_check_does_not_ask_again(web):
    web.routes |= {"/": shell("/app.js", "/gone.js"), "/app.js": data()}
    web.start(render="auto", check_links=True)
    assert web.asked == ["/", "/app.js", "/gone.js"]
    assert [short(row["url"]) for row in pipecrawl.open(web.folder).broken()] == ["/gone.js"]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("/private/a.js", {}, "robots.txt line 2"),
        (f"{CDN}/private/a.js", {}, "robots.txt line 2"),
        ("http://10.0.0.1/a.js", {}, "--allow-private"),
        ("/a.js", {"exclude": ["*.js"]}, "--exclude"),
        ("/logout", {"header": ["Authorization: secret"]}, "log-out"),
        (f"{CDN}/a.js", {"limits": True}, "list of hosts"),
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
    assert sent[f"{CDN}/b.js"] == {"Accept": "*/*"}
    assert sent["/c.js"] == {"Accept": "*/*", "X-Key": "secret", "Cookie": "own=1"}
    assert web.reasons == {"/": "fetched"}


@pytest.mark.parametrize("answer", [503, DOWN, HANGING, Answer(status=429, headers={"Retry-After": "200"})])
def test_a_failing_third_party_holds_up_no_page_and_a_retry_mends_it(web, answer):
    app(web, 60)
    web.routes |= {"site.example": shell("/dataPATH", f"{CDN}/PATH"), "cdn.example": answer}
    assert web.start(render="auto") is Outlook.DONE and web.clock < 400
    assert len(web.having("render_incomplete")) == 61 and "Leaf 5" in markdown(web)["/5"]
    assert f"{CDN}//" in web.advice(Topic.RENDER)[0].text
    web.routes["cdn.example"] = Answer()
    web.clock += 400
    web.resume(retry_failed=True)
    assert len(web.pages) == 61 and "/data/5" not in web.asked


def test_a_third_party_s_short_trouble_is_waited_out(web):
    app(web, 10)
    web.routes["site.example"] = shell("/dataPATH", f"{CDN}/PATH")
    web.routes["cdn.example"] = lambda request: 503 if web.asked.count(request.url) == 1 < len(web.asked) < 30 else 200
    web.start(render="auto")
    assert len(web.pages) == 11


@pytest.mark.parametrize(("delay", "reason"), [(5, "fetched"), (120, "render_incomplete")])
def test_a_page_waits_for_another_site_s_delay_only_if_that_is_short(web, delay, reason):
    web.routes |= {"/": shell("/data", f"{CDN}/a.js"), "/data": data(), "cdn.example": Answer()}
    web.routes[f"{CDN}/robots.txt"] = Answer(f"User-agent: *\nCrawl-delay: {delay}")
    web.start(render="auto")
    assert web.reasons == {"/": reason} and web.clock < 30


def test_a_page_waits_for_its_own_site_though_another_site_has_asked_first(web):
    answers = iter([Answer(status=429, headers={"Retry-After": "60"}, seconds=2), data()])
    web.routes |= {"/": shell(f"{CDN}/a.js"), f"{CDN}/": shell(f"{CDN}/a.js", seconds=1)}
    web.routes[f"{CDN}/a.js"] = lambda request: next(answers)
    web.start("/", f"{CDN}/", render="auto")
    assert web.reasons[f"{CDN}/"] == "fetched"


def test_a_script_that_times_out_is_tried_again(web):
    answers = iter([HANGING, data()])
    web.routes |= {"/": shell("/app.js?v=1"), "/app.js?v=1": lambda request: next(answers)}
    web.start(render="auto")
    assert PROSE in markdown(web)["/"]


def test_a_page_waits_only_once_for_a_long_poll(web):
    web.routes |= {"/": shell("/data", *(f"/poll?{n}" for n in range(9))), "/data": data(), "site.example": HANGING}
    web.start(render="auto")
    assert web.asked == ["/", "/data", "/poll?0"] and web.reasons == {"/": "render_incomplete"}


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
