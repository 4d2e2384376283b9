import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipecrawl.extract import html

PROSE = "Some words that make up the body of the page, well past the length of any menu."


def markdown(body):
    return html.markdown(body.encode(), "text/html; charset=utf-8", "http://a.example/d/p")


def test_html5lib_encoding_cases(conformance):
    data = b"\n".join(path.read_bytes() for path in sorted((conformance / "encoding").glob("*.dat")))
    cases = re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", data, re.DOTALL)
    assert len(cases) == 82
    for body, label in cases:
        assert html.parse(body, None).encoding == html.parse(b"", f"text/html; charset={label.decode()}").encoding, body


@pytest.mark.parametrize(
    "page",
    [
        "<div>Site</div><main><h1>Title</h1><nav>Skip</nav><p>{}</p></main><div>Legal</div>",
        "<header><h1>Title</h1><a href=/>Home</a></header><div role=main>{}</div>",
        "<header><a href=/>Home</a></header><article><header><h1>Title</h1></header>{}</article><footer>Legal</footer>",
        "<div class=navheader><a href=/>Up</a> Chapter 1</div><h1>Title<a class=headerlink href=#t>¶</a></h1>{}",
        "<a href=/><img class=logo src=l></a><h1>Title</h1><ul class=toc><li><a href=#a>A</a></ul>{}",
        "<main></main><h1>Title</h1><script>x</script>{}",
        "<header><h1>Title</h1>{}",
        "<table><tr><td><h1>Title</h1></td><td>{}</td></tr></table>",
    ],
)
def test_navigation_goes_and_content_stays(page):
    assert markdown(page.format(PROSE)) == f"# Title\n\n{PROSE}"


def test_every_section_of_a_long_page_stays():
    text = markdown("".join(f"<section><h2>Part {n}</h2>{f'<p>{PROSE}</p>' * n**3}</section>" for n in range(5)))
    assert re.findall("^## Part (.)", text, re.MULTILINE) == list("01234")


def test_a_name_alone_does_not_make_navigation():
    assert "Soup" in markdown(f"<p>{PROSE * 9}</p><div class=menu>Soup. {PROSE * 3}</div>")


def test_code_and_tables():
    text = markdown("<pre>if a:\n    b&nbsp;*c</pre><table><tr><th>K<th>V<tr><td>a|b<td>1</table>")
    assert text == "```\nif a:\n    b *c\n```\n\n| K | V |\n| --- | --- |\n| a\\|b | 1 |"


def test_code_in_a_cell_keeps_its_lines():
    assert re.search("`one`<br> ?`two`", markdown("<table><tr><th>K<tr><td><pre>one\ntwo</pre></table>"))


def test_links_are_absolute():
    text = markdown(
        "<base href=/b/><a href=x#y>X</a> <img src=i alt=I> <a href=javascript:f>J</a> <img src=data:, alt=D>"
    )
    assert text == "[X](http://a.example/b/x#y) ![I](http://a.example/b/i) J D"


def test_a_heading_inside_a_link_stays_a_heading():
    assert markdown("<a href=/x><h2>Card</h2></a>") == "## [Card](http://a.example/x)"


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
