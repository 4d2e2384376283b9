import pytest

from pipecrawl import InputError
from pipecrawl.extract.fields import Fields
from pipecrawl.extract.soup import make_soup


def records(page, *fields, each=None):
    return list(Fields(fields, each, ["url"]).records(make_soup(page.encode(), None), "http://a.example/d/p"))


@pytest.mark.parametrize(
    ("page", "wanted", "expected"),
    [
        ("<link rel=canonical href=/c>", "link[rel=canonical]", "http://a.example/c"),
        ("<meta name=a content=' b  c'>", "meta", "b c"),
        ("<base href=/b/><img src=i>", "img", "http://a.example/b/i"),
        ("<input value=7>", "input", "7"),
        ("<script src=s>let a</script>", "script", "let a"),
        ("<a href=x><img></a>", "a", ""),
        ("<a href=x#y>", "a@HREF", "http://a.example/d/x#y"),
        ("<a href=x>", "a@title", None),
        ("<a class='x y' data-id=7/8>", "a@data-id", "7/8"),
        ("<a class='x y'>", "a@class", "x y"),
        ("<img data-src=i>", "img@data-src", "http://a.example/d/i"),
        ("<img srcset='i 1x, /j 2x'>", "img@srcset", "http://a.example/d/i 1x, http://a.example/j 2x"),
        ("<a href=mailto:a@b.example>Write</a>", 'a[href="mailto:a@b.example"]', "Write"),
        ("<p class=md@wide>Text", r".md\@wide", "Text"),
        ("<div><p>One</p><p>Two<br>th<b>ree</b><!-- no --><script>no</script></div>", "div", "One Two three"),
        ("<p>2<sup>64</sup>-2, 1<sup>st</sup>, H<sub>2</sub>O", "p", "2^64-2, 1st, H2O"),
        ("<p>Text", "h1", None),
    ],
)
def test_a_field_s_value(page, wanted, expected):
    assert records(page, f"v={wanted}") == [{"v": expected}]


def test_each_match_is_a_record():
    page = "<b>Out</b><li id=1><b>Rye</b> 3<li id=2>Oat"
    assert records(page, "name=b", "id=@id", "all=:scope", each="li") == [
        {"name": "Rye", "id": "1", "all": "Rye 3"},
        {"name": None, "id": "2", "all": "Oat"},
    ]
    assert records(page, each="b") == [{"text": "Out"}, {"text": "Rye"}]


@pytest.mark.parametrize(
    "fields", [["h1"], ["a="], ["=b"], ["a=p["], ["a=p::before"], ["url=a"], ["a=b", "a=i"], ["a=@href"], ["a=b@"]]
)
def test_a_bad_field_is_wrong_input(fields):
    with pytest.raises(InputError, match="--field"):
        records("", *fields)


@pytest.mark.parametrize("each", ["", "li["])
def test_a_bad_each_is_wrong_input(each):
    with pytest.raises(InputError, match="--each"):
        records("", each=each)
