import traceback

import pytest
import requests
import responses

import pipecrawl
from pipecrawl.crawler.session import Session
from pipecrawl.model.moment import Moment
from pipecrawl.options.planning import Planner
from pipecrawl.options.settings import OPTIONS

JAR = requests.cookies.cookiejar_from_dict({"id": "s3cret"})


def sent(tmp_path, seeds, url, **options):
    return dict(Session(Planner(tmp_path, options).new(seeds)).headers(url, Moment(0, 1.7e9)))


@pytest.mark.parametrize("cookies", [JAR, {"id": "s3cret"}])
def test_cookies_without_a_domain_go_to_every_seed_s_origin_and_nowhere_else(tmp_path, cookies):
    seeds = ["http://a.example/x/", "http://b.example/"]
    for url, cookie in {"http://a.example/": "id=s3cret", seeds[1]: "id=s3cret", "http://a.example:81/": None}.items():
        assert sent(tmp_path, seeds, url, cookies=cookies).get("Cookie") == cookie


@responses.activate
@pytest.mark.parametrize("host", ["www.a.example", "localhost:8000", "127.0.0.1", "[::1]:8000"])
def test_a_session_s_cookies_keep_their_host_path_and_flags(tmp_path, host):
    cookies = ["a=1; Path=/", "b=2; Path=/shop", "c=3; Path=/; Secure"]
    responses.get(f"http://{host}/", headers=[("Set-Cookie", each) for each in cookies])
    session, seeds = requests.Session(), [f"http://{host}/", "http://other.example/"]
    session.get(seeds[0])
    assert sent(tmp_path, seeds, seeds[0], cookies=session.cookies) == {"Cookie": "a=1"}
    assert sent(tmp_path, seeds, f"{seeds[0]}shop/1", cookies=session.cookies) == {"Cookie": "b=2; a=1"}
    assert sent(tmp_path, seeds, seeds[1], cookies=session.cookies) == {}


def test_headers_may_be_a_dict_and_an_empty_jar_draws_a_warning(tmp_path):
    assert sent(tmp_path, ["a.example"], "https://a.example/", header={"x-key": "1"}) == {"X-Key": "1"}
    (planner := Planner(tmp_path, {"cookies": requests.Session().cookies})).new(["a.example"])
    assert "holds no cookie" in planner.notes[0].text


WRONG = [JAR, [JAR], {"id": "s3cret\n"}, {"id": ["s3cret"]}, b"s3cret", "id=s3cret\n", "A: s3cret\n"]


@pytest.mark.parametrize("value", WRONG, ids=range(len(WRONG)))
def test_no_error_repeats_a_secret(tmp_path, value):
    errors = []
    file_names = ("seeds", "limits", "ca_file") if isinstance(value, str) else ()
    for name in {*OPTIONS, "headers", "follow", "resume"}.difference(file_names):
        try:
            pipecrawl.crawl("http://127.0.0.1:1/", dir=tmp_path, **{name: value})
        except pipecrawl.InputError as error:
            errors.append("".join(traceback.format_exception(error)))
    assert len(errors) > 30 and [each for each in errors if "s3cret" in each] == []


@pytest.mark.parametrize("arguments", [{"cookies": "s3cret"}, {"cookies": "eyJ.s3cret.a1b2c3d4e5"}, {}])
def test_nor_one_that_was_taken_for_a_file_or_a_seed(tmp_path, arguments):
    with pytest.raises(pipecrawl.InputError) as caught:
        pipecrawl.crawl("http://127.0.0.1:1/", "Authorization: Bearer s3cret", dir=tmp_path, **arguments)
    assert "s3cret" not in str(caught.value)
    with pytest.raises(pipecrawl.InputError, match=r"cookies\.txt"):
        pipecrawl.crawl("http://127.0.0.1:1/", dir=tmp_path, cookies=tmp_path / "cookies.txt")
