import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.errors import InputError
from pipecrawl.model.text import printable
from pipecrawl.options.datfiles import parse_seed, read_limits, read_seeds
from pipecrawl.options.lines import MOST_NAMED


def limits(text):
    return read_limits(text.encode(), "limits.dat")


def seeds(text):
    found, warnings = read_seeds(text.encode(), "seeds.dat")
    return [seed.url for seed in found], warnings


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, mark, end):
    def saved(*lines):
        return (mark + end.join(["# mine", "", *lines])).encode(encoding)

    assert read_limits(saved("\xa0a.example\xa03 # few", "b.example 4"), "f") == ({"a.example": 3, "b.example": 4}, [])
    assert read_seeds(saved(" a.example/é\xa0"), "f") == ([("https://a.example/%C3%A9", None)], [])


def test_a_legacy_encoding_is_read_with_a_warning_where_the_guess_matters():
    assert read_limits(b"a.example 3 # gr\xfc\xdfe", "f") == ({"a.example": 3}, [])
    found, (warning,) = read_limits(b"a.example 3\r\nb\xfccher.example\xa04", "f")
    assert found == {"a.example": 3, "xn--bcher-kva.example": 4} and "line 2 was read as 'bücher" in warning


@pytest.mark.parametrize("comment", [b"# gr\xfc\xdfe", b"# <meta charset=koi8-r>"])
def test_a_comment_changes_the_encoding_of_no_other_line(comment):
    assert read_seeds(comment + "\na.example/café".encode(), "f")[0] == [("https://a.example/caf%C3%A9", None)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_that_cannot_be_told_is_refused(encoding):
    with pytest.raises(InputError, match=r"f line 1: .*save the file as UTF-8"):
        read_limits("# mine\na.example 3".encode(encoding), "f")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("Example.org", "https://example.org/"),
        ("example.org:8443/a#top", "https://example.org:8443/a"),
        ("//example.org/index.html", "https://example.org/index.html"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1:443", "http://127.0.0.1:443/"),
        ("[::1]:81/a", "http://[::1]:81/a"),
        ("https://localhost", "https://localhost/"),
        ("\u201chttp://example.org/a,b\u201d\u200b", "http://example.org/a,b"),
        ("<http://example.org/>", "http://example.org/"),
        ("example.org/?to=http://b.example/", "https://example.org/?to=http://b.example/"),
    ],
)
def test_seeds_as_typed(text, url):
    assert parse_seed(text) == (url, None)


def test_a_login_is_split_off():
    assert parse_seed("http://ann:p%40ss:w@example.org/@x") == ("http://example.org/@x", "ann:p@ss:w")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ftp://a.example/", "only http"),
        ("mailto:ann@a.example", "not a web address"),
        ("http://a.example/ http://b.example/", "more than one"),
        ("http://a.example/,http://b.example/", "more than one"),
        ("a.example,b.example", "host name"),
        ("http//a.example", "host name"),
        ("http://a.example:x/", "port"),
        ("/docs/index.html", "host name"),
        ("*.a.example", "host name"),
        ("1.000", "host name"),
    ],
)
def test_a_bad_seed_names_its_line_and_cause(line, cause):
    with pytest.raises(InputError, match=f"seeds.dat line 3: .*{cause}"):
        seeds(f"a.example\n\n{line}")


@pytest.mark.parametrize(
    "line",
    [
        "ftp://ann:hunter2@a.example",
        "ann:hunter2@a.example",
        "http://ann:hunter2@[bad",
        "http://ann:x/hunter2@a.example",
        "http://ann:hunter2 #1@a.example",
        "http://ann:hunter2%ff@a.example",
        "http://a.example http://ann:hunter2@b.example",
    ],
)
@pytest.mark.parametrize("read", [seeds, limits])
def test_no_message_shows_a_password(read, line):
    with pytest.raises(InputError) as caught:
        read(line)
    assert "hunter2" not in str(caught.value)


def test_a_second_column_does_not_become_part_of_a_seed():
    assert seeds('URL,Name\n"http://a.example/a,b",')[0] == ["http://a.example/a,b"]
    with pytest.raises(InputError, match=r"line 2: .*columns"):
        seeds("Where,Name\nhttp://a.example/,Home")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("A.Example\t3", {"a.example": 3}),
        ('"a.example","1,500",,', {"a.example": 1500}),
        ("a.example,1,000", {"a.example": 1000}),
        ("a.example ; 1,500", {"a.example": 1500}),
        ("https://a.example:8443/ 3.0", {"a.example": 3}),
        ("*.Faß.example NONE", {"*.xn--fa-hia.example": None}),
        ("[::1]:80 0", {"[::1]": 0}),
        ("intranet none", {"intranet": None}),
        ("sep=;\n;;\na.example;3\na.example:81;3", {"a.example": 3}),
        ("# none yet\n", {}),
    ],
)
def test_limits_as_typed(line, expected):
    assert limits(line) == (expected, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("b.example", "no number"),
        ("b.example:5", "no number"),
        ("b.example -1", "negative"),
        ("a.example 4", "line 1"),
        *[(f"b.example {amount}", "not clearly") for amount in ("ten", "1.000", "1,5", "3 4", "1 000", "c.example 3")],
        ("b.example,5,100", "not clearly"),
        ("Host Pages", "not clearly"),
        ("5 b.example", "host name"),
        ("* 5", "host name"),
        (".b.example 5", "host name"),
    ],
)
def test_an_ambiguous_limit_names_its_line_and_cause(line, cause):
    with pytest.raises(InputError, match=f"limits.dat line 2: .*{cause}"):
        limits(f"a.example 3\n{line}")


@pytest.mark.parametrize(
    ("read", "text", "warning"),
    [
        (limits, "# mine\nHost;Pages\na.example;3", "line 2: 'Host;Pages' was skipped"),
        (limits, "a.example/docs 3", "all of a.example"),
        (limits, "a.example 3\nTotal 3", "--max-pages"),
        (seeds, "URL\na.example", "line 1: 'URL' was skipped"),
        (seeds, "a.example/x,", "final ','"),
    ],
)
def test_what_may_surprise_draws_a_warning(read, text, warning):
    found, (only,) = read(text)
    assert found
    assert warning in only


@pytest.mark.parametrize("text", ["intranet", "intranet ten", "Host,Pages"])
def test_a_lone_header_does_not_open_the_crawl_to_every_host(text):
    with pytest.raises(InputError, match="line 1"):
        limits(text)


@given(st.text(st.sampled_from([*"a1.,;:/*@[%\"' \t\0é", "\n"]), max_size=12) | st.text())
def test_a_line_that_says_something_is_read_or_refused(text):
    for read in (seeds, limits):
        try:
            found, warnings = read(f"a.example{text}")
        except InputError as error:
            assert " line " in str(error)
            assert all(printable(line) == line for line in str(error).split("\n"))
        else:
            assert found, warnings


@pytest.mark.parametrize(
    "typo",
    ["htp:/", "http:/", "http//", "htps//", "https;//", "https.//", "htp/", "ttp:\\\\", "https://htp://", "ftp:/"],
)
def test_a_mistyped_scheme_is_no_host(typo):
    with pytest.raises(InputError, match=r"line 1: .*mistyped scheme"):
        seeds(f"{typo}a.example/")
    with pytest.raises(InputError, match=r"line 1: .*host name"):
        limits(f"{typo}a.example/ 3")


@pytest.mark.parametrize(
    "text", ["wiki/a", "wiki:81//a", "a.example//a", "localhost//a", "http://wiki//a", "http://htp/a"]
)
def test_a_short_host_is_no_mistyped_scheme(text):
    assert parse_seed(text).url.endswith(text)


@pytest.mark.parametrize(
    "titles", ["Seeds", "My links,,\n,,", "Report 2024\nSource: a survey of 1.5.2024", "Site limits"]
)
def test_title_rows_above_a_header_are_skipped(titles):
    found, warnings = seeds(f"{titles}\nurl\nwiki\na.example")
    assert found == ["https://wiki/", "https://a.example/"]
    assert "line 1" in warnings[0] and "title" in warnings[0] and "header row" in warnings[-1]
    assert seeds(f"{titles}\nName,Link\nrye,a.example")[0] == ["https://a.example/"]
    assert limits(f"{titles}\nDomain;Max pages\nwiki;2\na.example;3")[0] == {"wiki": 2, "a.example": 3}


def test_an_entry_is_never_taken_for_a_title():
    assert seeds("a.example\nlink\nb.example")[0] == ["https://a.example/", "https://link/", "https://b.example/"]
    assert seeds("http://wiki\nsite")[0] == ["http://wiki/", "https://site/"]
    with pytest.raises(InputError, match="line 2"):
        limits("*.a.example 3\nHost Pages\nb.example 4")
    with pytest.raises(InputError, match="line 1"):
        seeds("ftp://site\na.example")
    with pytest.raises(InputError, match="line 2"):
        seeds("url\nbroken link\na.example")


@pytest.mark.parametrize(("read", "good"), [(seeds, "a.example"), (limits, "a.example 3")])
def test_every_bad_line_is_named_at_once_up_to_a_cap(read, good):
    with pytest.raises(InputError) as caught:
        read(f"{good}\nftp://a.example 1\n{good}\n" + "http://[bad\n" * (MOST_NAMED + 4))
    said = str(caught.value).splitlines()
    assert " line 2: " in said[0] and " line 4: " in said[1]
    assert said[MOST_NAMED:] == ["... and 5 more bad lines"]


@pytest.mark.parametrize(
    ("read", "text", "is_header"),
    [
        (read_seeds, "URL\nhttp://a.example/", True),
        (read_seeds, "Name\tURL\nHome\thttp://a.example/", True),
        (read_seeds, "bad url\nhttp://a.example/", False),
        (read_seeds, "not a url\nURL\nhttp://a.example/", False),
        (read_limits, "Host,Pages\na.example,3", True),
        (read_limits, "intranet\na.example 3", False),
    ],
)
def test_a_typed_first_line_is_a_header_only_if_it_clearly_names_columns(read, text, is_header):
    assert len(read(text.encode(), "Box")[0]) == 1
    if is_header:
        assert read(text.encode(), "Box", is_typed=True) == read(text.encode(), "Box")
    else:
        with pytest.raises(InputError, match="Box line 1"):
            read(text.encode(), "Box", is_typed=True)
