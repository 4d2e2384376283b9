from unittest.mock import Mock

from pipecrawl.crawler import judge as atlas_module
from pipecrawl.crawler.judge import Atlas
from pipecrawl.options.plan import Plan
from pipecrawl.options.settings import Settings
from pipecrawl.store.reader import SiteRows

RULES = "User-agent: *\nDisallow: /private\n"


def test_rules_stay_in_memory_by_size_and_come_back_from_the_database(monkeypatch):
    monkeypatch.setattr(atlas_module, "_MOST_RULES", 10_000)
    rows = Mock(SiteRows, **{"origin_id.side_effect": range(1, 100), "robots_body.return_value": RULES})
    atlas = Atlas(Plan(Settings(), ()), rows)
    small = [atlas.origin(f"http://h{number}.example") for number in range(50)]
    for origin in small * 2:
        atlas.read_rules(origin, RULES)
    assert all(atlas.rules(origin).forbids("/private") for origin in small)
    assert not rows.robots_body.called

    atlas.read_rules(atlas.origin("http://large.example"), RULES + "#" * 9000)
    assert atlas.rules(small[-1]).forbids("/private") and not rows.robots_body.called
    assert atlas.rules(small[0]).forbids("/private")
    rows.robots_body.assert_called_once_with(small[0].id)
