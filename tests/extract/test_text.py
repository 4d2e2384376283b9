import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl import InputError
from pipecrawl.extract import text
from tests.support.pages import markdown, read

TAGS = [
    "nav",
    "main",
    "footer",
    "div class=menu",
    "table",
    "td",
    "th",
    "pre",
    "h1",
    "a href=x",
    "svg",
    "select",
    "title",
]


@given(st.lists(st.sampled_from(TAGS + [f"/{tag.split()[0]}" for tag in TAGS]), max_size=10))
def test_a_page_with_text_is_never_empty(tags):
    assert "word" in markdown("".join(f"<{tag}>" for tag in tags) + "word")


SHOP = "<nav><p>Menu</p></nav><main><p>Intro</p><p class=a>Rye <b>3</b></p><p class=a>Oat</p></main><p id=z>End</p>"


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({"select": ["#z", "nav"]}, "Menu\n\nEnd"),
        ({"select": [".a"], "drop": ["b", "p:nth-child(3)"]}, "Rye"),
        ({"drop": [".a"]}, "Intro"),
        ({"drop": ["body"]}, ""),
        ({"select": ["b"], "drop": ["main"]}, ""),
    ],
)
def test_the_user_names_the_content(selection, expected):
    assert read(SHOP, **selection)[::2] == (expected, True)


def test_a_selector_that_matches_nothing_says_so():
    assert read(SHOP, select=[".absent"])[::2] == ("", False)


def test_selected_parts_stay_apart():
    assert markdown("<p><i>1<i>0</i></i>x<span>2</span><ul><li>3</ul>", select=["i, span", "li"]) == "*10*\n\n2\n\n- 3"


@pytest.mark.parametrize("css", ["p[", "", "p,", ":nothing"])
@pytest.mark.parametrize("option", ["select", "drop"])
def test_a_bad_selector_is_wrong_input(option, css):
    with pytest.raises(InputError, match=f"--{option} needs a CSS selector"):
        text.Selection(**{option: [css]})


@pytest.mark.parametrize(
    ("expected", "encoding", "label"),
    [("“Rye”", "cp1252", "iso-8859-1"), ("日本①", "cp932", "windows-31j"), ("Röggen", "utf-16", "utf-16")],
)
def test_plain_text_goes_by_whatwg_labels(expected, encoding, label):
    found = text.read(expected.encode(encoding), f"text/plain; charset={label}", "http://a.example/")
    assert found.markdown == found.plain() == expected


def test_xhtml_keeps_its_text():
    page = b'<html><head><script src="a.js"/></head><body><pre><![CDATA[a < b &amp;]]><br/>c</pre></body></html>'
    assert text.read(page, "application/xhtml+xml", "http://a.example/").markdown == "```\na < b &amp;\nc\n```"
