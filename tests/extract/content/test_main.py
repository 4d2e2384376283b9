import re

import pytest

from tests.support.pages import PROSE, markdown

TEXT = f"<p>{PROSE}</p>" * 20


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


def test_an_article_outside_a_small_main_is_kept():
    assert markdown(f"<main><h1>Bakery</h1><p>Welcome.</p></main><article>{TEXT}</article>").count(PROSE) == 20


@pytest.mark.parametrize("outside", [f"<div><p>{PROSE * 3}</p></div>", f"<div id=cookies>{TEXT}</div>"])
def test_a_short_main_is_the_content(outside):
    assert markdown(f"<main><h1>Rye</h1><p>Dense.</p></main>{outside}") == "# Rye\n\nDense."


def test_the_title_is_the_h1_of_the_text_and_not_the_name_of_the_site():
    assert markdown(f"<header><h1><a href=/>Site</a></h1></header><h1>Rye</h1>{PROSE}") == f"# Rye\n\n{PROSE}"


def test_a_shadow_root_is_read():
    assert PROSE in markdown(f"<h1>Rye</h1><div><template shadowrootmode=open><p>{PROSE}</p></template></div>")


@pytest.mark.parametrize("tag", ["div", "div class=sidebar", "div class=comment", "aside", "span hidden", "main"])
def test_a_deeply_nested_page_is_read(tag):
    assert "# Rye" in markdown(f"<h1>Rye</h1><p>{PROSE}</p>" + f"<{tag}>word" * 1100)
