"""A healthy cluster keeps the promises of a local crawl."""

import hashlib
import random
import ssl
from itertools import pairwise

import trustme

from tests.support.server import eventually, linking, redirect, reply
from tests.support.workdir import NO_LIMITS, kill_all

PAGES = "SELECT url, hops, http_status, content_type, bytes, sha256, title FROM pages WHERE crawl_id = ? ORDER BY url"
LINKS = "SELECT source, target, text, kind FROM links WHERE crawl_id = ? ORDER BY 1, 2"


def test_it_stores_what_a_local_crawl_does_and_revalidates(pair, work, new_site):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.2").configure_cert(context)
    authority.cert_pem.write_to_path(work.path / "ca.pem")
    site, secure = new_site(), new_site(tls=context)
    big = random.Random(1).randbytes(3_500_000)
    site.robots("User-agent: *\nDisallow: /private")
    site.routes["/big"] = reply(big, type="application/octet-stream")
    site.routes["/empty"] = reply()
    site.routes["/old"] = redirect("/new", headers={"Set-Cookie": "visit=1"})
    site.routes["/new"] = lambda hit: reply(linking(title=hit.headers["Cookie"]))
    site.routes["/tagged"] = lambda hit: (
        reply(status=304) if hit.headers["If-None-Match"] else reply(linking("/behind"), headers={"ETag": '"1"'})
    )
    site.page("/behind")
    seed = site.hub(5, "/big", "/empty", "/old", "/tagged", "/private", "/missing", secure.hub(3))
    options = [seed, *NO_LIMITS, "--ca-file", "ca.pem", "--header", "X-Token: secret"]

    said = work.run("start", *options, "--cluster", pair.address).stderr
    states = work.states
    assert "2 workers" in said
    assert "Warning" not in said
    assert set(site.counts.values()) == set(secure.counts.values()) == {1}
    assert {hit.headers["X-Token"] for hit in site.hits} == {"secret"}
    assert {hit.headers["X-Token"] for hit in secure.hits} == {None}
    assert work.query("SELECT title FROM pages WHERE url = ?", site / "new") == [("visit=1",)]
    for file, digest in work.query("SELECT cache_file, sha256 FROM pages"):
        assert hashlib.sha256((work.path / file).read_bytes()).hexdigest() == digest
    assert pair.address not in work.query("SELECT settings FROM crawls")[0][0]

    work.run("start", *options, "--refetch")
    work.run("start", *options, "--cluster", pair.address)
    assert work.states == states
    assert len(work.pages) == 15
    assert work.query(PAGES, 1) == work.query(PAGES, 2) == work.query(PAGES, 3)
    assert work.query(LINKS, 1) == work.query(LINKS, 2) == work.query(LINKS, 3)
    assert work.query("SELECT url FROM pages WHERE revalidated") == [(site / "tagged",)]
    eventually(lambda: not pair.scratch)


def test_a_local_crawl_resumes_there_with_exact_limits_and_hosts_stay_put(pair, work, new_site):
    sites = [new_site(latency=0.02) for _ in range(4)]
    work.run("start", *(site.hub(20) for site in sites), "--max-pages", 4, "--max-per-host", "none", "--delay", 0.05)
    senders = {site: [] for site in sites}
    for site in sites:
        site.routes = {"/robots.txt": site.otherwise}
        site.otherwise = lambda hit, site=site: senders[site].append(pair.sender(hit)) or reply("leaf")
    work.run("resume", "--max-pages", 70, "--cluster", pair.address)
    assert len(work.pages) == sum(len(site.paths) for site in sites) == 70
    assert len({sender.pid for site in sites for sender in senders[site]}) == 2
    for site in sites:
        assert site.most_at_once == 1
        # One worker may be ready before the other, and then hands over half of its hosts.
        assert sum(before != after for before, after in pairwise(senders[site])) <= 1


def test_killing_the_coordinator_leaves_nothing_on_the_workers(pair, work, site, gate):
    site.routes["/"] = lambda hit: gate.wait() and reply()
    eventually(lambda: not pair.scratch)
    crawl = work.launch("start", site / "", "--cluster", pair.address)
    eventually(lambda: site.paths and len(pair.scratch) == 2)
    kill_all(crawl)
    eventually(lambda: not pair.scratch)
    gate.set()
    assert eventually(lambda: not site.connections)


def test_what_other_users_print_stays_out_of_the_results(pair, work, site):
    code = "client.submit(distributed.print, 'theirs', flush=True).result()"
    site.routes["/"] = lambda hit: pair.as_another_user(code) or reply("leaf")
    assert work.run("start", site / "", "--cluster", pair.address).stdout == ""


def test_a_local_crawl_imports_no_dask(work, site):
    work.env["PYTHONPROFILEIMPORTTIME"] = "1"  # The children inherit it.
    said = work.run("start", site.hub(1)).stderr
    imported = {line.rpartition("|")[2].strip() for line in said.splitlines() if line.startswith("import time")}
    assert {"pipecrawl.net.attempt", "pipecrawl.extract.scan", "pipecrawl.schedule.frontier"} <= imported
    assert not [name for name in imported if name.startswith(("dask", "distributed", "pipecrawl.pipeline.cluster"))]


def test_a_reply_that_does_not_come_holds_up_no_other_news(pair, work, site, gate):
    site.routes["/slow"] = lambda hit: gate.wait() and reply()
    seed = site.page("/", "/slow", *(site.page(f"/{n}") for n in range(6)))
    crawl = work.launch("start", seed, *NO_LIMITS, "--connections", 2, "--cluster", pair.address)
    eventually(lambda: site.paths and len(work.pages) == 7)
    gate.set()
    work.wait(crawl)
    assert len(work.pages) == 8
