from hypothesis import given
from hypothesis import strategies as st

from tests.support.pages import markdown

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
