from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.errors import InputError
from pipecrawl.options.definition import flag_of, read_options
from pipecrawl.options.plan import Plan
from pipecrawl.options.settings import OPTIONS, Settings


@pytest.mark.parametrize(
    ("name", "given_value", "value"),
    [
        ("max_pages", "1,000", 1000),
        ("max_pages", "None", None),
        ("max_pages", None, None),
        ("max_hops", 0, 0),
        ("max_size", "1.5 kb", 1536),
        ("max_size", "2MiB", 2 * 2**20),
        ("max_size", 100, 100),
        ("delay", "0.25", 0.25),
        ("exclude", "*.pdf", ("*.pdf",)),
        ("exclude", ["a", "b"], ("a", "b")),
        ("proxy", "proxy.example:3128", "http://proxy.example:3128"),
        ("seeds", Path("mine.dat"), "mine.dat"),
    ],
)
def test_values_as_typed_or_passed(name, given_value, value):
    assert read_options(OPTIONS, {name: given_value}) == {name: value}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("max_pages", bad) for bad in (0, "-1", "ten", "1.5", True, "9" * 30)],
        *[("delay", bad) for bad in ("nan", "inf", -1)],
        ("timeout", 0),
        ("threads", None),
        ("max_size", "big"),
        ("same_host", "no"),
        ("parser", "lxml"),
        ("proxy", "ftp://proxy.example"),
        ("user_agent", "a\r\nb"),
    ],
)
def test_a_bad_value_names_its_option(name, value):
    with pytest.raises(InputError, match=flag_of(name)) as caught:
        read_options(OPTIONS, {name: value})
    assert caught.value.option == name


def test_a_bad_header_is_not_repeated():
    with pytest.raises(InputError) as caught:
        read_options(OPTIONS, {"header": ["Bearer hunter2"]})
    assert "hunter2" not in str(caught.value)


@given(st.sampled_from(list(OPTIONS)), st.text() | st.integers() | st.floats() | st.none() | st.lists(st.text()))
def test_any_value_is_refused_or_reads_the_same_again(name, value):
    try:
        once = read_options(OPTIONS, {name: value})
    except InputError as error:
        assert error.option == name
    else:
        assert read_options(OPTIONS, once) == once


def test_a_plan_is_stored_whole_but_for_its_secrets():
    public = {"max_hops": 3, "exclude": ("*.pdf",)}
    settings = Settings(**public, header=("X: secret",), proxy="http://me:secret@proxy.example:1", cluster="secret")
    plan = Plan(settings, ("http://a/",), {"a": None}, "limits.dat", logins={"http://a": "me:secret"}, cookies="secret")
    assert "secret" not in plan.to_json()
    expected = Plan(Settings(**public, proxy="http://proxy.example:1"), plan.seeds, plan.limits, "limits.dat")
    assert Plan.from_json(plan.to_json()) == expected
