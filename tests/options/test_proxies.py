import os

import pytest

from pipecrawl import InputError, start
from pipecrawl.options.planning import Planner
from pipecrawl.options.proxies import Proxies
from pipecrawl.options.settings import Settings

SEED, GOOD, SOCKS = "http://127.0.0.1:9/", "http://127.0.0.1:3128", "socks5://me:hunter2@127.0.0.1:1080"


@pytest.fixture
def environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return lambda variables: [monkeypatch.setenv(name, value) for name, value in variables.items()]


@pytest.mark.parametrize("name", ["all_proxy", "HTTP_PROXY"])
@pytest.mark.parametrize(
    "value",
    [
        SOCKS,
        "http://me:hunter2@[bad",
        "me:hunter2@127.0.0.1:x",
        "http://127.0.0.1:1/hunter2@127.0.0.1",
        "http:/localhost",
        "http//127.0.0.1:3128",
    ],
)
def test_an_unusable_variable_is_refused_by_name_before_anything_is_written(environment, tmp_path, name, value):
    environment({name: value})
    with pytest.raises(InputError, match=f"(?i)variable {name} ") as caught:
        start(SEED, dir=tmp_path)
    assert "hunter2" not in str(caught.value) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("variables", "options"),
    [
        ({"all_proxy": SOCKS}, {"proxy": "none"}),
        ({"all_proxy": SOCKS}, {"proxy": GOOD}),
        ({"all_proxy": SOCKS}, {"cluster": "tcp://127.0.0.1:9"}),
        ({"all_proxy": SOCKS, "http_proxy": GOOD}, {}),
        ({"all_proxy": SOCKS, "no_proxy": "127.0.0.1"}, {}),
        ({"https_proxy": SOCKS, "ftp_proxy": SOCKS}, {}),
    ],
)
def test_a_variable_that_does_not_apply_is_no_mistake(environment, tmp_path, variables, options):
    environment(variables)
    assert Planner(tmp_path, options).new([SEED]).seeds == (SEED,)


@pytest.mark.parametrize(
    ("no_proxy", "exempt", "proxied"),
    [
        ("x, .a.example", "http://b.a.example:81", "http://ba.example"),
        ("a.example:81", "http://a.example:81", "http://a.example"),
        ("x, 127.1.0.0/16", "http://127.1.2.3:81", "http://127.2.2.3"),
        ("::1", "http://[::1]:81", "http://127.0.0.1"),
    ],
)
def test_no_proxy_takes_domains_ports_and_ranges(environment, no_proxy, exempt, proxied):
    environment({"http_proxy": GOOD, "no_proxy": no_proxy})
    assert [Proxies(Settings()).for_origin(origin) for origin in (exempt, proxied)] == [None, GOOD]
