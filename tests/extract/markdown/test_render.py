import re

from tests.support.pages import markdown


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
