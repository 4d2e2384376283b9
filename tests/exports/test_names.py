import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.exports import names


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("a.example/", "a.example/index.md"),
        ("a.example:8000/Guide/os.html", "a.example_8000/Guide/os.html.md"),
        ("[::1]/caf%65%CC%81/?q=a%20b&p=2", "[__1]/café/index_q=a b&p=2.md"),
        ("a.example/..%2F..%5Cx/.git//%E9%00", "a.example/_._.._x/_git/_/%E9%00.md"),
        ("a.example/~me/GIT~1/x", "a.example/~me/GIT_1/x.md"),
        ("con/NUL.txt/com1/console", "_con/_NUL.txt/_com1/console.md"),
        ("a.example/a.MD/b./%1B%E2%80%AEc", "a.example/a.MD_/b_/__c.md"),
    ],
)
def test_the_first_path(rest, expected):
    assert names.candidates(f"http://{rest}", ".md")[0] == expected


PIECES = [
    "/",
    ".",
    "..",
    "%2F",
    "%5C",
    "%2E",
    "%20",
    "con",
    "aux",
    ":",
    "?",
    "*",
    "%00",
    "%C3%A9" * 30,
    "x" * 95,
    ".md",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_every_path_is_valid_everywhere(pieces):
    for path in names.candidates("http://a.example/" + "".join(pieces), ".md"):
        host, *folders, file = path.split("/")
        assert host == "a.example" and len(path.encode()) < 190 and file.endswith(".md")
        assert not any(name.endswith(".md") for name in folders)
        for name in (*folders, file):
            assert name and not re.search(r'[\x00-\x1f<>:"\\|?*]|^\.|[. ]$|^(con|aux) *(\.|$)', name), path
