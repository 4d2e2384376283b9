"""Whole crawls with the curl transport. `tests/net/` holds both transports to the same rules for each request."""

import gzip
import sys
from itertools import pairwise

import pytest

from tests.support.server import HANG_UP, linking, redirect, reply, sequence
from tests.support.workdir import NO_LIMITS

pytest.importorskip("pycurl")
OUTCOMES = """
    SELECT url, state, reason, urls.http_status, sha256 FROM urls LEFT JOIN pages USING (crawl_id, url)
    WHERE crawl_id = ? ORDER BY url"""


def test_curl_gives_the_same_crawl_and_revalidates_the_other_s_copies(work, site, crawl):
    site.robots("User-agent: *\nDisallow: /private")
    site.routes["/zipped"] = reply(gzip.compress(linking("/old").encode()), headers={"Content-Encoding": "gzip"})
    site.routes["/old"] = redirect("/new", headers={"Set-Cookie": "visit=1"})
    site.routes["/new"] = lambda hit: reply(linking(title=hit.headers["Cookie"]))
    site.routes["/short"] = [reply("whole")[:-1], HANG_UP]
    site.routes["/tagged"] = lambda hit: (
        reply(status=304) if hit.headers["If-None-Match"] else reply(linking("/missing"), headers={"ETag": '"1"'})
    )
    seed = site.hub(3, "/zipped", "/short", "/tagged", "/private")
    for transport in ("requests", "curl"):
        crawl(seed, transport=transport, retries=0)
    first, second = ([row for row in work.query(OUTCOMES, number) if row[0] != site / "tagged"] for number in (1, 2))
    assert first == second and len(work.pages) == 7
    assert [hit.headers["If-None-Match"] for hit in site.hits if hit.path == "/tagged"] == [None, '"1"']


def test_the_delay_holds_when_a_used_connection_dies(work, site, crawl):
    site.routes["/flaky"] = sequence(HANG_UP, reply("at last"))
    crawl(site.page("/", "/flaky"), transport="curl", delay=0.3, retries=0, connections=4)
    assert (site.paths, len(work.pages)) == (["/", "/flaky", "/flaky"], 2)
    assert min(later.at - hit.at for hit, later in pairwise(site.hits)) > 0.2


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX resource limits")
def test_curl_serves_more_hosts_than_it_may_open_files(work, site):
    site.otherwise = reply()
    hosts = [f"http://h{number}.localhost:{site.port}/" for number in range(200)]
    limited = "import resource as r, pipecrawl.cli as c; r.setrlimit(r.RLIMIT_NOFILE, (128, 128)); c.main()"
    options = [*NO_LIMITS, "--threads", 100, "--transport", "curl"]
    work.run("start", site.page("/", *hosts), *options, program=("-c", limited))
    assert work.pages == {site / "", *hosts}
