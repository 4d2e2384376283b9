import json

import pytest

import pipecrawl
from tests.support.server import redirect, reply
from tests.support.sketch import Sketch, To, short


def test_one_row_for_each_referring_page_with_its_first_text(tmp_path):
    home = [("/gone", "asset", ""), ("/old", "link", "Old"), ("/gone", "link", "Gone"), "/a", "/locked"]
    web = {"/": home, "/a": ["/older"], "/older": To("/old"), "/old": To("/gone"), "/locked": 403}
    Sketch(tmp_path).crawl(web, seeds=["/", "/seed"])
    rows = pipecrawl.open(tmp_path).broken()
    assert [(short(r["url"]), r["verdict"], r["source"] and short(r["source"]), r["text"]) for r in rows] == [
        ("/gone", "dead", "/", "Old"),
        ("/gone", "dead", "/a", "to /older"),
        ("/seed", "dead", None, None),
        ("/locked", "unverified", "/", "to /locked"),
    ]


@pytest.mark.parametrize(
    ("web", "settings", "status", "says"),
    [
        ({"/": ["/a"], "/a": 403}, {}, 0, "0 dead links, 1 unverified"),
        ({"/": ["/a"]}, {"status": "interrupted"}, 3, "unfinished"),
        ({"/": []}, {"status": "running"}, 1, "pipecrawl resume"),
        ({"/": ["/a"], "/a": "queued"}, {"max_pages": 1}, 1, "page limit"),
        ({"/": 503}, {}, 1, "no page"),
    ],
)
def test_the_exit_status_says_fine_only_of_a_whole_crawl(work, web, settings, status, says):
    Sketch(work.path).crawl(web, **settings)
    assert says in work.run("broken", expect=status).stderr


def test_dead_links_give_3_even_if_nobody_reads_them(work):
    Sketch(work.path).crawl({"/": [f"/{n}" for n in range(300)]})
    process = work.launch("broken")
    process.stdout.close()
    assert process.wait(60) == 3
    assert "300 dead links" in process.stderr.read()


def test_a_real_audit(new_site, work):
    site, outside = new_site(), new_site()
    site.routes |= {"/loop": redirect("/pool"), "/pool": redirect("/loop"), "/img": reply('<img src="/no.png">')}
    outside.routes["/moved"] = redirect("/gone")
    home = site.page("/", "/loop", "/img", outside / "moved", outside.page("/fine"))
    work.run("start", home, "--same-host", "--check-links", "--sitemaps")
    rows = json.loads(work.run("broken", "--format", "json", expect=3).stdout)
    assert {(row["url"], row["source"], row["verdict"]) for row in rows} == {
        (site / "pool", home, "dead"),
        (site / "no.png", site / "img", "dead"),
        (outside / "gone", home, "dead"),
    }
    folder = pipecrawl.open(work.path)
    assert "link check gave HTTP 200" in folder.why(outside / "fine")
    assert "sitemap" in folder.why(site / "sitemap.xml")
    assert not any("no.png" in line or "sitemap" in line for line in folder.report())


def test_a_checked_link_that_leads_back_into_the_site(new_site, work, crawl):
    site, outside = new_site(), new_site()
    outside.routes |= {"/back": redirect(site.page("/hidden")), "/lost": redirect(site / "gone")}
    home = site.page("/", outside / "back", outside / "lost")
    crawl(home, same_host=True, check_links=True)
    folder = pipecrawl.open(work.path)
    assert list(folder.report())[1:] == [
        f"  (DOMAIN NOT ALLOWED) {outside / 'back'} -> {site / 'hidden'}",
        f"  (ERROR WHILE READING) {outside / 'lost'} -> {site / 'gone'}",
    ]
    assert [(row["url"], row["source"]) for row in folder.broken()] == [(site / "gone", home)]
    story = folder.why(site / "hidden")
    assert "not_allowed (checked, works)" in story and f"{site / 'hidden'}  (redirect)" in story
