"""Retries, pauses, outages, crawling again and secrets."""

import threading
from itertools import pairwise

import pytest

from pipecrawl import InputError, PipecrawlError
from pipecrawl.store.cache import cache_file
from tests.support.server import HANG_UP, linking, redirect, reply, sequence


def test_only_passing_failures_are_retried(site, work, crawl):
    site.routes |= {f"/{status}": reply(status=status) for status in (403, 500, 504)}
    site.routes["/cut"] = sequence([reply("whole")[:-2], HANG_UP], reply("whole"))
    crawl(site.page("/", "/403", "/500", "/504", "/cut"), retries=1)
    assert site.counts == {"/robots.txt": 1, "/": 1, "/403": 1, "/500": 1, "/504": 2, "/cut": 2}
    assert (work.path / cache_file(site / "cut")).read_text() == "whole"


def test_retry_after_pauses_its_host_alone(new_site, crawl):
    busy, other = new_site(), new_site()
    busy.hub(2)
    busy.routes["/0"] = sequence(reply(status=503, headers={"Retry-After": 2}), reply())
    crawl(busy / "", other.hub(5), threads=1)
    assert busy.paths == ["/", "/0", "/0", "/1"]
    assert busy.hits[3].at - busy.hits[2].at >= 2 and other.hits[-1].at < busy.hits[3].at


def test_connections_overlap_while_their_starts_keep_the_delay(new_site, crawl):
    site = new_site(latency=1.3)
    crawl(*(site.page(f"/{number}") for number in range(6)), connections=3, delay=0.4)
    gaps = sorted(b.at - a.at for a, b in pairwise(site.hits[1:]))
    # A server that notices a request late sees the next gap shortened, so one gap in five is allowed some slack.
    assert site.most_at_once == 3 and gaps[0] > 0.3 and gaps[1] > 0.38


def test_an_outage_spends_no_retries(site, work, crawl):
    def log(line):
        lines.append(line)
        if "Lost" in line:
            site.up()

    lines, seed = [], site.hub(4)
    turns = iter([lambda: site.down() or HANG_UP, reply])
    site.routes["/1"] = lambda hit: next(turns)()
    assert crawl(seed, retries=0, log=log).states == {"crawled": 5}
    assert f"{site.origin} is back." in lines


def test_a_long_outage_interrupts_the_crawl_and_costs_no_url(site, work, crawl, resume):
    crawl(site.hub(3), max_pages=1)
    site.down()
    with pytest.raises(PipecrawlError, match=r"(?s)--patience.*resume"):
        resume(max_pages=None, patience=0.5, retries=0)
    assert work.query("SELECT status FROM crawls") == [("interrupted",)]
    assert sorted(work.states.values()) == ["crawled", "queued", "queued", "queued"]
    site.up()
    assert resume().states == {"crawled": 4}


def test_crawling_again_revalidates_and_a_failure_keeps_the_old_copy(site, work, crawl):
    def tagged(body):
        fresh = reply(body, headers={"ETag": '"1"'})
        return lambda hit: reply(status=304, type=None) if hit.headers["If-None-Match"] == '"1"' else fresh

    site.routes = {"/": tagged(linking("/edited", "/cut", "/spoilt")), "/spoilt": tagged("good")}
    site.routes["/edited"] = sequence(reply("old"), reply("new"))
    site.routes["/cut"] = sequence(reply("good"), [reply("newer")[:-2], HANG_UP])
    crawl(site / "")
    (work.path / cache_file(site / "spoilt")).write_text("evil")
    crawl(site / "", retries=0)
    assert dict(work.query("SELECT url, revalidated FROM pages WHERE crawl_id = 2 AND http_status = 200")) == {
        site / "": 1,
        site / "edited": 0,
        site / "spoilt": 0,
    }
    assert [(work.path / cache_file(site / name)).read_text() for name in ("cut", "spoilt")] == ["good", "good"]
    assert work.query("SELECT crawl_id, url FROM pages WHERE cache_file IS NULL") == [(1, site / "edited")]
    crawl(site / "", refetch=True, max_pages=1)
    assert "If-None-Match" not in site.hits[-1].headers
    assert crawl(site / "", max_size=10).states == {"failed": 1}


def test_secrets_go_to_the_seed_s_origin_only_and_are_never_stored(new_site, work, crawl, resume, tmp_path_factory):
    site, same_host = new_site(), new_site("127.0.0.1")
    jar = tmp_path_factory.mktemp("jar") / "cookies.txt"
    jar.write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tid\thunter2\n")
    site.routes["/"] = reply(linking("/away", "/later"), headers={"Set-Cookie": "mine=hunter3; Path=/later"})
    site.routes["/away"] = redirect(same_host.page("/"))
    secrets = {"header": "X-Key: hunter4", "cookies": jar}
    crawl(f"http://me:hunter5@{site.host}:{site.port}/", **secrets)
    sent = site.hits[-1].headers
    assert (sent["X-Key"], sent["Authorization"]) == ("hunter4", "Basic bWU6aHVudGVyNQ==")
    assert sent["Cookie"] == "mine=hunter3; id=hunter2"
    assert same_host.paths and not any(
        "hunter" in str(hit.headers) or "Basic" in str(hit.headers) for hit in same_host.hits
    )
    assert not any(b"hunter" in path.read_bytes() for path in work.path.rglob("*") if path.is_file())
    with pytest.raises(InputError, match="--header and --cookies and --seeds"):
        resume()
    assert resume(header=["X-Key: 1", "Authorization: Basic x"], cookies=jar).status == "finished"


def test_a_public_site_leads_to_no_private_address(new_site, work, crawl, resume):
    proxy, inner = new_site(), new_site()
    proxy.routes["http://public.example/"] = reply(linking(inner / "link", "/go", "http://sly.example/"))
    proxy.routes["http://public.example/go"] = redirect(inner / "redirect")
    proxy.routes["http://sly.example/robots.txt"] = redirect(inner / "robots")
    crawl("http://public.example/", proxy=proxy.origin, delay=0)
    assert not inner.hits and not any(inner.host in path for path in proxy.counts)
    assert work.states[inner / "link"] == work.states[inner / "redirect"] == "not_allowed"
    resume(allow_private=True)
    assert inner / "link" in proxy.paths


def test_a_url_that_brings_its_server_down_fails_in_the_end(site, work, crawl):
    def fatal(hit):
        site.down()
        threading.Timer(0.5, site.up).start()
        return HANG_UP

    site.routes["/fatal"] = fatal
    crawl(site.page("/", "/fatal", site.page("/fine")), retries=0)
    assert work.states == {site / "": "crawled", site / "fatal": "failed", site / "fine": "crawled"}


def test_a_lost_file_is_fetched_again_under_the_spelling_that_worked(site, work, crawl, resume):
    crawl(site.page("/d/index.html"))
    (work.path / cache_file(site / "d/")).unlink()
    assert (resume().pages, site.paths) == (1, ["/d/index.html"] * 2)
