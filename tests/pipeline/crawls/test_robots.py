import contextlib
import sqlite3
from itertools import pairwise

from tests.support.server import redirect, reply, sequence

RULES = reply("User-agent: *\nDisallow: /1", type="text/plain")


def test_each_kind_of_answer(new_site, work, crawl, resume):
    absent, broken, flaky, moved, looping, holder = sites = [new_site() for _ in range(6)]
    absent.routes["/robots.txt"] = reply(status=401)
    broken.routes["/robots.txt"] = reply(status=500)
    flaky.routes["/robots.txt"] = sequence(reply(status=502), RULES)
    moved.routes["/robots.txt"], holder.routes["/rules"] = redirect(holder / "rules"), RULES
    looping.routes["/robots.txt"] = redirect("/robots.txt")
    crawl(*(site.hub(2) for site in sites[:5]))
    assert [len(site.paths) for site in sites[:5]] == [3, 0, 2, 2, 3]
    assert [site.counts["/robots.txt"] for site in sites] == [1, 1, 2, 1, 6, 0]
    assert work.column("detail")[broken / ""] == "robots.txt could not be read: HTTP 500 Internal Server Error"
    assert work.column("detail")[moved / "1"] == "robots.txt line 2: Disallow: /1"
    broken.routes["/robots.txt"] = RULES
    resume(retry_failed=True)
    assert broken.paths == ["/", "/0"]


def test_robots_txt_is_read_once_even_where_it_is_linked_and_again_after_a_day(site, work, crawl, resume):
    site.routes["/robots.txt"] = sequence(RULES, reply("User-agent: *\nDisallow: /3"))
    crawl(site.hub(4, "/robots.txt"), max_pages=1)
    resume(max_pages=2)
    assert site.counts["/robots.txt"] == 1
    with contextlib.closing(sqlite3.connect(work.path / "crawl.db")) as db, db:
        db.execute("UPDATE robots_file SET fetched_at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-25 hours')")
    resume(max_pages=None)
    assert (site.paths, site.counts["/robots.txt"]) == (["/", "/0", "/1", "/2"], 2)


def test_crawl_delay_holds_across_connections_and_resumes(new_site, crawl, resume):
    site = new_site(latency=0.05)
    site.robots("User-agent: *\nCrawl-delay: 0.7")
    crawl(site.hub(3), connections=4, max_pages=3)
    resume(max_pages=None)
    # The server may notice a request late, which shortens the gap after it.
    assert len(site.hits) == 5 and min(b.at - a.at for a, b in pairwise(site.hits)) > 0.55


def test_a_host_that_asks_too_much_is_given_up(new_site, work, crawl, resume):
    slow, busy = new_site(), new_site()
    slow.robots("User-agent: *\nCrawl-delay: 86400")
    busy.hub(3)
    busy.routes["/0"] = sequence(reply(status=429, headers={"Retry-After": 301}), reply())
    crawl(slow.hub(1), busy / "")
    assert (slow.paths, busy.paths) == ([], ["/", "/0"])
    details = work.column("detail")
    assert "Crawl-delay asks for 86,400 s" in details[slow / ""] and "Retry-After asks for 301 s" in details[busy / "2"]
    slow.robots("")
    assert resume(retry_failed=True).states == {"crawled": 6}


def test_a_new_user_agent_gets_its_own_crawl_delay(site, work, crawl, resume):
    site.robots("User-agent: slowbot\nCrawl-delay: 999")
    crawl(site.hub(1), max_pages=1)
    assert resume(max_pages=None, user_agent="SlowBot/1").states == {"crawled": 1, "failed": 1}


def test_a_full_limit_waits_for_no_robots_txt(new_site, crawl):
    busy, ready = new_site(), new_site()
    busy.routes["/robots.txt"] = reply(status=503, headers={"Retry-After": 200})
    assert crawl(busy / "", ready.hub(1), max_pages=1).states == {"crawled": 1, "total_limit": 2}
