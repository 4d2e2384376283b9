"""Limits, order and hops, as the servers saw them."""

import random
from collections import Counter

import pytest

from tests.support.server import eventually, linking, redirect, reply


def random_web(new_site, seed, size=90):
    """Pages, redirects and errors over four hosts. Gives the seed, each URL's links, and the redirects."""
    rng, sites = random.Random(seed), [new_site() for _ in range(4)]
    places = {(site := rng.choice(sites)) / str(number): (site, f"/{number}") for number in range(size)}
    urls, links, moves = list(places), {}, {}
    for number, (url, (site, path)) in enumerate(places.items()):
        fate = rng.random() if number else 1
        if fate < 0.2:
            moves[url] = rng.choice(urls)
            site.routes[path] = redirect(moves[url])
        elif fate > 0.3:
            links[url] = rng.sample(urls, 4)
            site.page(path, *links[url])
    return sites, urls[0], links, moves


def shortest(seed, links, moves):
    hops, changed = {seed: 0}, True
    while changed:
        changed = False
        for url, depth in list(hops.items()):
            for target, step in [(moves[url], 0)] if url in moves else [(each, 1) for each in links.get(url, ())]:
                if depth + step < hops.get(target, 10**9):
                    hops[target], changed = depth + step, True
    return hops


def requested(sites):
    return Counter(site.origin + path for site in sites for path in site.paths)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_hop_limit_is_exact_and_can_be_raised(new_site, work, crawl, resume, seed):
    sites, first, links, moves = random_web(new_site, seed)
    hops = shortest(first, links, moves)
    crawl(first, max_hops=2, connections=3)
    for limit in (2, 4):
        resume(max_hops=limit)
        within = {url: depth for url, depth in hops.items() if depth <= limit}
        assert requested(sites) == Counter(list(within))
        assert dict(work.query("SELECT url, hops FROM pages")) == {u: n for u, n in within.items() if u in links}


def test_a_late_shortcut_is_passed_on(new_site, work, crawl):
    site, slow = new_site(), new_site()
    for number in range(1, 9):
        site.page(f"/{number}", f"/{number + 1}")
    slow.routes["/"] = lambda hit: eventually(lambda: site / "5" in work.states) and reply(linking(site / "4"))
    crawl(site.page("/", "/1", slow / ""), max_hops=4)
    assert [work.column("hops")[site / str(number)] for number in range(1, 8)] == [1, 2, 3, 2, 3, 4, 5]
    assert work.states[site / "7"] == "hop_limit"


def test_page_limits_are_exact_under_concurrency_and_raising_them_loses_nothing(new_site, work, crawl, resume):
    sites, first, links, moves = random_web(new_site, 3)
    options = {"connections": 8, "threads": 16}
    for total, per_host in [(7, 3), (20, 6), (23, 50)]:
        limits = {"max_pages": total, "max_per_host": per_host}
        summary = crawl(first, **limits, **options) if total == 7 else resume(**limits)
        downloaded = [url for url in requested(sites).elements() if url in links]
        assert summary.pages == len(downloaded) == total
        assert max(Counter(url.split("/")[2] for url in downloaded).values()) <= per_host
    resume(max_pages=None)
    assert requested(sites) == Counter(list(shortest(first, links, moves)))


def test_the_order_follows_current_in_links_and_host_counts(new_site, work, crawl):
    a, b, c = new_site(), new_site(), new_site()
    for site, path in [(a, "/own"), (b, "/once"), (b, "/twice"), (c, "/target")]:
        site.page(path)
    b.routes["/moved"] = redirect(c / "target")
    crawl(a.page("/", "/own", b / "once", b / "twice", b / "moved"), c.page("/", b / "twice"), threads=1)
    order = sorted(
        (hit.at, site.origin + hit.path) for site in (a, b, c) for hit in site.hits if "robots" not in hit.path
    )
    assert [url for _, url in order] == [a / "", c / "", b / "twice", b / "once", b / "moved", c / "target", a / "own"]
    assert work.column("inlinks")[c / "target"] == 1


def test_a_queue_longer_than_its_heads_is_crawled_whole_and_in_order(site, crawl):
    crawl(site.hub(400), threads=2)
    assert site.paths == ["/", *(f"/{number}" for number in range(400))]


def test_every_spelling_gets_its_turn_and_no_more(site, work, crawl):
    site.robots("User-agent: *\nDisallow: /barred/index.html")
    site.routes["/to-index/"] = redirect(site.page("/to-index/index.html"))
    site.routes["/session"] = redirect(site.page("/session;jsessionid=1"))
    site.routes["/listing/"] = reply(status=403)
    for path in ("/stale/", "/barred/", "/listing/index.html"):
        site.page(path)
    links = ["/to-index/", "/session", "/stale/index.html", "/barred/index.html", "/listing/", "/none/default.htm"]
    crawl(site.page("/", *links, site.page("/late", "/barred/", "/listing/index.html")))
    assert work.pages == {site / path for path in ("", "late", "to-index/", "session", "stale/", "barred/", "listing/")}
    assert max(site.counts.values()) == 1 and "/barred/index.html" not in site.counts
    assert work.query("SELECT * FROM redirects") == []


def test_nofollow_holds_only_until_a_plain_link_or_a_resume_without_it(site, work, crawl, resume):
    site.routes["/"] = reply(
        '<a rel="NoFollow ugc" href=/a></a><a rel=nofollow href=/b></a>' + linking("/meta", "/tag")
    )
    site.routes["/meta"] = reply('<meta name=robots content="nofollow">' + linking("/c"))
    site.routes["/tag"] = reply(linking("/d"), headers={"X-Robots-Tag": "pipecrawl: nofollow"})
    crawl(site / "", site.page("/other", site.page("/deep", site.page("/b"))), obey_nofollow=True)
    assert {url for url, state in work.states.items() if state == "excluded"} == {site / name for name in "acd"}
    assert work.column("hops")[site / "b"] == 2
    resume(obey_nofollow=False)
    assert set(site.paths) >= {"/a", "/c", "/d"} and work.column("hops")[site / "b"] == 1


def test_a_resume_judges_known_urls_by_its_new_filters(site, work, crawl, resume):
    crawl(site.hub(3), exclude="*/1", max_pages=2)
    resume(exclude="*/2", max_pages=None)
    assert (site.paths, work.states[site / "2"]) == (["/", "/0", "/1"], "excluded")


def test_checks_are_made_once_and_never_cost_a_page(new_site, work, crawl):
    site, outside = new_site(), new_site()
    outside.robots("User-agent: *\nDisallow: /barred")
    outside.routes["/moved"] = redirect(outside.page("/alive", "/beyond"))
    site.routes["/photo.png"] = site.routes["/icon.png"] = reply("png", type="image/png")
    links = linking(outside / "moved", outside / "alive", outside / "barred", site.page("/gallery", "/photo.png"))
    site.routes["/"] = reply(f"{links}<img src=/photo.png><img src=/icon.png>")
    crawl(site / "", same_host=True, check_links=True, max_pages=3)
    assert work.pages == {site / "", site / "gallery", site / "photo.png"}
    assert sorted(outside.paths) == ["/alive", "/moved"] and max(site.counts.values()) == 1
    assert work.query("SELECT url, http_status FROM urls WHERE state = 'not_allowed' ORDER BY url") == [
        (site / "icon.png", 200),
        (outside / "alive", 200),
        (outside / "barred", None),
    ]


def test_a_page_with_very_many_links(site, work, crawl):
    crawl(site.page("/", *(f"/{number}" for number in range(60_000))), max_pages=1)
    assert work.query("SELECT count(*) FROM links") == work.query("SELECT count(*) FROM frontier") == [(60_000,)]


def test_a_forbidden_spelling_does_not_hide_a_dead_link(site, work, crawl):
    site.robots("User-agent: *\nDisallow: /d/index.html")
    crawl(site.page("/", "/d/", site.page("/late", "/d/index.html")), threads=1)
    assert (work.states[site / "d/"], work.column("http_status")[site / "d/"]) == ("failed", 404)


def test_check_links_on_resume_finds_the_assets_of_earlier_pages(site, work, crawl, resume):
    site.routes["/"] = reply("<img src=/lost.png>")
    crawl(site / "")
    resume(check_links=True)
    assert (site.paths, work.states[site / "lost.png"]) == (["/", "/lost.png"], "failed")
