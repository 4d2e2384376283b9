from pipecrawl.options.plan import Plan
from pipecrawl.options.settings import Settings
from pipecrawl.schedule.hosts import HostTable


def hosts(plan, *names):
    table = HostTable(plan, hash)
    return [table.origin(f"http://{name}").host for name in names]


def test_the_nearest_listing_and_the_smaller_cap_hold():
    limits = {"*.example.org": 20, "*.docs.example.org": 3, "example.org": None, "big.example.org": 99}
    plan = Plan(Settings(max_per_host=50), (), limits)
    names = ["example.org", "a.b.example.org", "docs.example.org", "x.docs.example.org", "big.example.org"]
    assert [host.limit for host in hosts(plan, *names)] == [50, 20, 3, 3, 50]
    assert not plan.is_listed("badexample.org")


def test_only_loopback_has_no_delay_by_default():
    found = hosts(Plan(Settings(), ()), "a.example", "10.0.0.1", "localhost", "[::1]")
    assert [host.delay for host in found] == [1, 1, 0, 0]
