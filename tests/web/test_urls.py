import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipecrawl.web import urls

SITE = "http://a.example"
PIECES = [*"/?&=;#%.@:\\ \t\0é2eE4", "..", "%2e", "%25", "%3", "%41", "%2f", "index.html", ";jsessionid=", "phpsessid"]
references = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text()


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("HTTP://ann:pw@A.Example:80/x/../Y?#top", "/Y"),
        ("/%7e%41%2f/sm%f8r", "/~A%2F/sm%F8r"),
        ("/a%23b%2Fc%25/page:2/", "/a%23b%2Fc%25/page:2/"),
        ("/x/%2e%2E/private", "/private"),
        ("/x/..;jsessionid=1/private", "/private"),
        ("/%%34%31", "/%2541"),
        ("/p;JSessionID=01AB.node2;v=1?x=1", "/p;v=1?x=1"),
        ("/?b=1&PHPSESSID=9&a=2&jsessionid=3", "/?b=1&a=2"),
        ("/?phpsessid=9", "/"),
        ("/?myjsessionid=9", "/?myjsessionid=9"),
        ("/myindex.html", "/myindex.html"),
        ("/index.html/more", "/index.html/more"),
        ("/?next=/index.html", "/?next=/index.html"),
        ("/@ann", "/@ann"),
    ],
)
def test_normalizing(reference, expected):
    assert urls.normalize(reference, SITE) == (SITE + expected, SITE + expected)


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("/#/guide", "/#/guide"),
        ("/?a=1#!/guide?b=2&PHPSESSID=3", "/?a=1#!/guide?b=2"),
        ("/#/%7eann#part", "/#/~ann"),
        ("/index.html#/guide", "/#/guide"),
        ("/#guide", "/"),
        ("/#!guide", "/"),
    ],
)
def test_a_hash_route_stays_only_where_routes_are_wanted(reference, expected):
    assert urls.normalize(reference, SITE, routes=True).url == SITE + expected
    assert urls.normalize(reference, SITE).url == SITE + expected.partition("#")[0]


@pytest.mark.parametrize("name", ["index.html", "INDEX.HTML", "Default.htm"])
def test_an_index_name_stays_only_in_the_spelling(name):
    assert urls.normalize(f"/a/{name};jsessionid=1?x=1", SITE) == (f"{SITE}/a/?x=1", f"{SITE}/a/{name}?x=1")


def test_hosts_are_idna_encoded():
    assert urls.normalize("http://Faß.example").url == "http://xn--fa-hia.example/"


@pytest.mark.parametrize("reference", ["http://[ip/", "http://a.example:x/", "mailto:a@b", "ftp://a/", "/\ud800"])
def test_what_cannot_be_crawled_is_none(reference):
    assert urls.normalize(reference, SITE) is None


def test_further_parameters_are_stripped_in_any_spelling():
    assert urls.normalize("/?utm_a=1&x=utm_b&f%5B%5D=2&f[]=3", SITE, ["utm_*", "f[]"]).url == f"{SITE}/?x=utm_b"


@pytest.mark.parametrize(
    ("url", "origin", "host", "path"),
    [
        ("http://a/", "http://a", "a", "/"),
        ("https://a.example:8443/p?q=/:", "https://a.example:8443", "a.example", "/p?q=/:"),
        ("http://[::1]/", "http://[::1]", "[::1]", "/"),
        ("http://[::1]:81/", "http://[::1]:81", "[::1]", "/"),
    ],
)
def test_parts(url, origin, host, path):
    assert (urls.origin_of(url), urls.host_of(url), urls.path_of(url)) == (origin, host, path)
    assert urls.host_of(origin) == host


@pytest.mark.parametrize(
    ("encoding", "query", "expected"),
    [
        ("windows-1252", "é€\x81", "%E9%80%81"),
        ("windows-1252", "éя", "%E9%26%231103%3B"),
        ("Shift_JIS", "あ①", "%82%A0%87@"),
        ("x-mac-cyrillic", "А", "%80"),  # noqa: RUF001
        ("UTF-16LE", "é", "é"),
    ],
)
def test_only_the_query_takes_the_encoding_of_the_page(encoding, query, expected):
    assert urls.with_query_in(encoding, f"/é?q={query}") == f"/é?q={expected}"


@given(references)
def test_normalizing_twice_changes_nothing(reference):
    target = urls.normalize(f"{SITE}/{reference}")
    assert urls.normalize(target.url) == (target.url, target.url)
    assert urls.normalize(target.spelling) == target
    assert re.fullmatch(r"[!\"$-~]+", target.url)


@given(st.text("ab*?[", max_size=7), st.text("ab?[", max_size=9))
def test_globs_agree_with_a_regular_expression(glob, text):
    assert urls.glob_matches(glob, text) == bool(re.fullmatch(".*".join(map(re.escape, glob.split("*"))), text))


def test_web_platform_cases(conformance):
    entries = json.loads((conformance / "url/urltestdata.json").read_bytes())
    cases = [entry for entry in entries if isinstance(entry, dict)]
    valid = refused = 0
    for case in cases:
        expected = case["href"].partition("#")[0] if case.get("protocol") in ("http:", "https:") else None
        assert urls.resolve(case["input"], case["base"]) == expected, case
        valid += expected is not None
        refused += "failure" in case and case["input"].lower().startswith(("http:", "https:"))
    assert valid + refused == 442


_PIECES = ["/", "/", "../", "./", "//", "http:", "https://", "a", "B.c", "index.html", "-", ".", ":80", ":", "1", "#"]
_BASES = ["http://h/", "https://u:p@H:443/%7e/d;jsessionid=1/f?q#/r", "http://h/a//b/", "ftp://h/d/", "about:blank"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(_PIECES), max_size=6).map("".join), st.sampled_from(_BASES), st.booleans())
def test_the_quick_way_for_plain_paths_gives_the_same(reference, base, routes):
    plain = urls.normalize_plain(reference, urls.folder_of(base))
    assert plain is None or plain == urls.normalize(reference, base, routes=routes)


@pytest.mark.parametrize("reference", ["a.html", "../a/b#", "/", "//Other/x/index.html", "https://h:443/a-b/"])
def test_common_references_take_the_quick_way(reference):
    assert urls.normalize_plain(reference, "http://h/d/") == urls.normalize(reference, "http://h/d/page") is not None
