"""Which pages --render auto renders."""

import pytest

import pipecrawl
from pipecrawl.model.advice import Topic
from tests.support.apps import markdown
from tests.support.pages import PROSE
from tests.support.scripted import Answer, page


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


def test_auto_learns_nothing_from_a_sample_that_has_failed(web):
    site_of_templates(web, 8, lambda n: "/textPATH")
    web.routes |= {f"/text/{n}": web.routes["/more.js"] for n in range(8)} | {"/text/0": 500}
    web.start(render="auto", threads=1)
    assert sum("Prices" in text for text in markdown(web).values()) == 7


def test_auto_stops_sampling_a_template_that_always_fails(web):
    site_of_templates(web, 8, lambda n: "crash")
    web.start(render="auto", threads=1)
    assert len(web.rendered) == 4


@pytest.mark.parametrize(("added", "rendered"), [('<nav><a href="/hidden">x</a></nav>', 1), ("", 0)])
def test_auto_keeps_rendering_a_page_only_while_it_gains_by_that(web, added, rendered):
    site_of_templates(web, 8, lambda n: "/textPATH")
    web.routes |= {"/text/6": Answer(added), "/hidden": page()}
    web.start(render="always")
    for _ in range(2):
        web.start(render="auto")
        assert "removed" not in web.changes.values()
    assert web.changes == {} and web.rendered.count("/6") == rendered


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
