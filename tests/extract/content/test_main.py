import re

import pytest

from tests.support.pages import PROSE, markdown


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
