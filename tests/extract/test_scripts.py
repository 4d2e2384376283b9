import pytest

from pipecrawl.extract import scan
from pipecrawl.model.parsed import Need
from tests.support.pages import PROSE

TEXT = f"<p>{PROSE * 5}</p>"
SCRIPT = '<script src="/site.js"></script>'


def facts(body, wait_for=None):
    options = {"soup": False, "assets": False, "strip": (), "robot": "pipecrawl", "render": "auto"}
    return scan.scan(body.encode(), "http://a.example/", "text/html", wait_for=wait_for, **options).facts


@pytest.mark.parametrize(
    ("body", "need"),
    [
        (TEXT, Need.NONE),
        ('<div id="app"></div><script type="application/ld+json">{}</script>', Need.NONE),
        (TEXT + SCRIPT, Need.UNLIKELY),
        (TEXT + '<div id="banner"></div>' + SCRIPT, Need.UNLIKELY),
        (
            TEXT + "<p>Loading a ship takes three days, if the cranes work and the weather holds.</p>" + SCRIPT,
            Need.UNLIKELY,
        ),
        (TEXT + "<main></main>" + SCRIPT, Need.LIKELY),
        (TEXT + "<div><p>Loading…</p></div>" + SCRIPT, Need.LIKELY),
        (TEXT + "<table><tbody></tbody></table>" + SCRIPT, Need.LIKELY),
        ("<h1>Prices</h1>" + SCRIPT, Need.LIKELY),
        ('<div id="app"></div>' + SCRIPT, Need.CERTAIN),
    ],
)
def test_the_need_for_rendering(body, need):
    assert facts(body).need is need


def test_a_page_that_lacks_what_it_is_to_hold_needs_rendering():
    assert facts(TEXT + SCRIPT, "table").need is Need.CERTAIN and facts(TEXT + SCRIPT, "p").need is Need.UNLIKELY


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ('<script src="../../a.js?v=1"></script>', '<script src="a.js?v=2"></script>', True),
        ("<script>x.innerHTML = 'a'; n = 1</script>", '<script>x.innerHTML = "b"; n = 22</script>', True),
        ("<script>var page = 1</script>", "<script>count()</script>", True),
        (f'{SCRIPT}<div id="post-1"></div>', f'{SCRIPT}<div id="post-2"></div><div class="clear"></div>', True),
        ('<script src="a.js"></script>', '<script src="b.js"></script>', False),
        (SCRIPT, SCRIPT + "<script>fetch('/prices')</script>", False),
        (SCRIPT, SCRIPT + '<div id="reviews"></div>', False),
    ],
)
def test_which_pages_share_a_template(one, other, is_same):
    assert (facts(TEXT + one).template == facts(TEXT * 2 + other).template) is is_same
