from unittest.mock import Mock

from pipecrawl.crawler import judge
from pipecrawl.crawler.judge import RulesCache

RECORDS = [(1, "agent", "*"), (2, "disallow", "/private")]


def test_rules_stay_in_memory_by_size_and_come_back_from_the_database(monkeypatch):
    monkeypatch.setattr(judge, "_MOST_CHARACTERS", 10_000)
    stored = Mock(return_value=RECORDS)
    cache = RulesCache("pipecrawl", stored)
    for origin_id in [*range(50)] * 2:
        cache.put(origin_id, RECORDS)
    assert all(cache.get(origin_id).forbids("/private") for origin_id in range(50))
    assert not stored.called

    cache.put(50, [*RECORDS, (3, "allow", "/" * 9000)])
    assert cache.get(49).forbids("/private") and not stored.called
    assert cache.get(0).forbids("/private")
    stored.assert_called_once_with(0)
