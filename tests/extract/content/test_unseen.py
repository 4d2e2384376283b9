import pytest

from tests.support.pages import PROSE, markdown


@pytest.mark.parametrize("selection", [{}, {"select": ["main"]}])
@pytest.mark.parametrize("hidden", ["hidden", "aria-hidden=true", 'style="display:none"'])
def test_a_hidden_copy_goes(hidden, selection):
    page = f"<main><p>Fresh</p><p {hidden}>Fresh</p><p>{PROSE}</p><hr><div {hidden}><p>{PROSE}</p></div></main>"
    text = markdown(page, **selection)
    assert text.count("Fresh") == text.count(PROSE) == 1


@pytest.mark.parametrize("hidden", ["hidden", "hidden=until-found", "aria-hidden=true", 'style="display: none"'])
@pytest.mark.parametrize("answer", ["Yes.", PROSE])
def test_folded_answers_stay_even_if_they_are_the_same(hidden, answer):
    page = "".join(f"<button>Does {loaf} freeze?</button><div {hidden}>{answer}</div>" for loaf in ("rye", "spelt"))
    text = markdown(page)
    assert text.count(answer) == text.count("freeze?") == 2


def test_an_inactive_tab_stays_even_if_it_says_the_same():
    assert markdown(f"<div role=tabpanel>{PROSE}</div><div role=tabpanel hidden>{PROSE}</div>").count(PROSE) == 2


def test_a_text_for_the_eye_and_for_screen_readers_is_kept_once():
    assert markdown("<p><span aria-hidden=true>Rye</span><span class=sr-only>Rye</span></p>") == "Rye"


@pytest.mark.parametrize("mark", ["¶", "#", "&ZeroWidthSpace;", "🔗"])
def test_permalink_marks_go(mark):
    assert markdown(f"<h2>Rye<a href=#rye>{mark}</a></h2>", select=["h2"]) == "## Rye"


def test_a_heading_that_links_to_itself_stays():
    assert "Rye" in markdown("<h2><a class=toc-backref href=#rye>Rye</a></h2><p>Dense.</p>")


@pytest.mark.parametrize("name", ["#copy", "dialog", "nav", "button"])
def test_what_the_user_selects_stays(name):
    page = "<p>Rye</p><p id=copy hidden>Rye</p><dialog>Rye</dialog><nav>Rye</nav><button class=copy>Rye</button>"
    assert markdown(page, select=[name]) == "Rye"
