"""The console's tree is the report's, however it is unfolded."""

import math
import random

import pytest

import pipecrawl
from pipecrawl.analysis.walk import Walk
from pipecrawl.model.states import MARKS
from pipecrawl.reports import branches
from pipecrawl.store.database import open_reader
from tests.support.server import redirect, reply
from tests.support.sketch import HOME, Doc, To
from tests.ui.visitor import texts


def tangle(seed, width=4):
    chance, paths = random.Random(seed), ["/", *(f"/{n}" for n in range(40))]

    def answer():
        kinds = ["link", "link", "frame", "asset"]
        links = tuple((path, chance.choice(kinds), "") for path in chance.sample(paths, width))
        return chance.choices([Doc(links), To(chance.choice(paths)), 404, "robots", "queued"], [12, 5, 1, 1, 1])[0]

    return {path: answer() for path in paths}


def unfolded(walk, db, under=None, depth=0):
    for line in branches.branch(db, walk, under, 0, math.inf).lines:
        yield "  " * depth + (f"({MARKS[line.state]}) " if line.state in MARKS else "") + " -> ".join(line.chain)
        if line.beneath != 0:
            yield from unfolded(walk, db, line.chain[0], depth + 1)


@pytest.fixture
def no_further_than_needed(monkeypatch):
    monkeypatch.setattr(branches, "_LOOK_AHEAD", -1)
    monkeypatch.setattr("pipecrawl.analysis.walk._LINES_A_STEP", 2)


@pytest.mark.parametrize(("head_start", "most_ways_back"), [(math.inf, 0), (-1, 20), (-1, 10_000)])
def test_it_equals_the_report(sketch, no_further_than_needed, monkeypatch, head_start, most_ways_back):
    monkeypatch.setattr(branches, "_HEAD_START", head_start)
    monkeypatch.setattr("pipecrawl.analysis.walk._MOST_WAYS_BACK", most_ways_back)
    for seed in range(12):
        crawl = sketch.crawl(tangle(seed), seeds=("/", "/1", "/2"), shuffle=seed)
        with open_reader(sketch.path) as db:
            assert list(unfolded(Walk(db, crawl), db)) == list(pipecrawl.open(sketch.path).report()), seed


def test_a_shortcut_from_any_moment_of_the_walk_finds_what_the_walk_will(sketch, no_further_than_needed):
    for seed in range(6):
        crawl = sketch.crawl(tangle(seed, width=3 + seed % 3), seeds=("/", "/1", "/2"), shuffle=seed)
        with open_reader(sketch.path) as db:
            walk, found = Walk(db, crawl), set()
            while not walk.finished:
                for line in sketch.ids.values():
                    if not walk.knows_beneath(line):
                        found.add((line, tuple(walk.shortcut(db, line, math.inf))))
                walk.step(db)
        assert found == {(line, tuple(walk.beneath.get(line, ()))) for line, _ in found}, seed


def test_a_deep_branch_needs_no_walk_of_the_levels_above(sketch, no_further_than_needed, monkeypatch):
    monkeypatch.setattr(branches, "_HEAD_START", -1)
    monkeypatch.setattr(branches, "_SHORTCUT", math.inf)
    sketch.crawl({f"/{n}": ["/0", f"/{2 * n + 1}", f"/{2 * n + 2}"] for n in range(63)}, seeds=["/0"])
    with open_reader(sketch.path) as db:
        walk = Walk(db, 1)
        lines = branches.branch(db, walk, f"{HOME}/62", 0, math.inf).lines
    assert [(line.chain, line.beneath) for line in lines] == [([f"{HOME}/125"], 0), ([f"{HOME}/126"], 0)]
    assert not walk.knows_beneath(sketch.ids["/1"])


def test_a_walk_that_ran_out_of_time_goes_on(sketch, no_further_than_needed):
    sketch.crawl({"/": ["/a"], "/a": ["/b"], "/b": ["/c"]})
    with open_reader(sketch.path) as db:
        walk = Walk(db, 1)
        assert branches.branch(db, walk, f"{HOME}/b", 0, -math.inf) is None
        assert [line.chain for line in branches.branch(db, walk, f"{HOME}/b", 0, math.inf).lines] == [[f"{HOME}/c"]]


def test_the_view_gives_reasons_in_words_and_follows_the_database(visitor, sketch):
    sketch.crawl({"/": ["/old", "/no"], "/old": To("/new"), "/new": [], "/no": "robots"})
    lines = [f"{HOME}/old → {HOME}/new Title", f"{HOME}/no robots exclusion"]
    assert texts(visitor.get("/tree", under=f"{HOME}/"), ".line") == lines
    sketch.crawl({"/": ["/other"]})
    assert texts(visitor.get("/tree", under=f"{HOME}/"), ".line .url") == [f"{HOME}/other"]
    assert texts(visitor.get("/tree", under=f"{HOME}/", crawl=1), ".line") == lines
    assert not visitor.get("/tree", under=f"{HOME}/unknown").select(".line")


def test_it_equals_the_report_with_sitemaps_and_checked_assets(work, site, crawl):
    site.routes["/"] = redirect("/gone")
    site.routes["/sitemap.xml"] = reply(f"<urlset><url><loc>{site / 'listed'}</loc></url></urlset>", type="text/xml")
    site.page("/listed", "/sitemap.xml", site.page("/next", "/both"), text='<img src="/logo"><img src="/both">')
    crawl(site / "", same_host=True, sitemaps=True, check_links=True)
    with open_reader(work.path) as db:
        lines = list(unfolded(Walk(db, 1), db))
    assert lines == list(pipecrawl.open(work.path).report())
    assert lines[-1] == f"      (ERROR WHILE READING) {site / 'both'}"
