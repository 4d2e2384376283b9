"""New URLs that share a verdict must end as they would if each were judged by itself."""

import random

import pytest

from pipecrawl.crawler.siblings import Siblings
from pipecrawl.store import database
from tests.support.scripted import DOWN, Answer, ScriptedWeb, page

ORIGINS = ("", "", "http://other.example", "http://www.site.example", "http://down.example", "http://10.0.0.1")
PATHS = (
    *("/{}", "/{}", "/{}", "/private/{}", "/{}.pdf", "/{}/index.html", "/{}/", "/robots.txt", "/a/a/a/a/a/{}"),
    *("/q?a={}&b=1", "/q?b=1&a={}", "/s?sid=0123456789abcdef{}", "/logout/{}", "/events/2024-01-1{}"),
)
OPTIONS = [
    {},
    {"same_host": True},
    {"same_host": True, "check_links": True, "exclude": ["*.pdf"]},
    {"same_site": True, "include": ["*/1*", "*/2*"], "obey_nofollow": True},
    {"max_hops": 1, "header": ["X-Key: 1"]},
]


def answer(request):
    rng = random.Random(request.url)
    links = [rng.choice(ORIGINS) + rng.choice(PATHS).format(rng.randrange(6)) for _ in range(20)]
    return page(*links[:16], text="".join(f'<a rel="nofollow" href="{link}">Log out</a>' for link in links[16:]))


def crawl(folder, options):
    web = ScriptedWeb(folder)
    rules = Answer("User-agent: *\nDisallow: /private\nDisallow: /*index.html", headers={"Content-Type": "text/plain"})
    web.routes |= dict.fromkeys(("site.example", "other.example", "www.site.example"), answer)
    web.routes |= {"/robots.txt": rules, "http://down.example/robots.txt": DOWN}
    web.start(max_pages=25, patience=1, **options)
    with database.open_reader(folder) as db:
        return web.asked, [db.run(f"SELECT * FROM {table}").all() for table in ("url", "visit", "link", "advice")]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_sharing_verdicts_changes_no_row_and_no_request(tmp_path, monkeypatch, options):
    ids, admit = [], Siblings.admit
    monkeypatch.setattr(Siblings, "admit", lambda *link: ids.append(admit(*link)) or ids[-1])
    shared = crawl(tmp_path / "shared", options)
    monkeypatch.setattr(Siblings, "admit", lambda *link: None)
    assert shared == crawl(tmp_path / "each", options)
    assert 5 < ids.count(None) < len(ids) - 5
