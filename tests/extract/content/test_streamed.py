from tests.support.pages import markdown


def boundary(number, fallback="<p>Loading</p>"):
    return f'<!--$?--><template id="B:{number}"></template>{fallback}<!--/$-->'


def segment(number, content):
    return f'<div hidden id="S:{number}">{content}</div>'


def test_a_segment_takes_the_place_of_its_fallback():
    fallback = "<p>Wait</p><!--$--><p>Nested</p><!--/$-->Still waiting"
    page = f"<main><p>One</p>{boundary(0, fallback)}<p>Three</p></main>{segment(0, '<p>Two</p>')}"
    assert markdown(page).split() == ["One", "Two", "Three"]


def test_nested_segments_arrive_in_any_order():
    outer = segment(0, f'<p>One</p>{boundary(1)}<template id="P:a"></template>')
    inner = segment("a", "<p>Three</p>") + segment(1, "<p>Two</p>")
    for segments in (outer + inner, inner + outer):
        assert markdown(f"<main>{boundary(0)}</main>{segments}").split() == ["One", "Two", "Three"]


def test_the_script_names_the_place():
    page = (
        f'<main>{boundary(0)}{boundary(1, "Later")}</main>{segment(1, "<p>Here</p>")}<script>$RC("B:0","S:1")</script>'
    )
    assert markdown(page).split() == ["Here", "Later"]


def test_rows_are_streamed_in_a_hidden_table():
    table = '<main><table><tr><th>Loaf</th></tr><template id="P:1"></template></table></main>'
    assert "| Rye" in markdown(f'{table}<table hidden><tbody id="S:1"><tr><td>Rye</td></tr></tbody></table>')


def test_without_comments_only_the_next_element_is_the_fallback():
    page = f'<main><template id="B:0"></template><p>Loading</p><p>Two</p></main>{segment(0, "<p>One</p>")}'
    assert markdown(page).split() == ["One", "Two"]


def test_a_fallback_stays_if_its_segment_never_came():
    assert markdown(f"<main>{boundary(0)}</main>") == "Loading"


def test_segments_that_hold_their_own_places_do_no_harm():
    page = (
        segment(0, f"Zero{boundary(0, '')}") + segment(1, f"One{boundary(2, '')}") + segment(2, f"Two{boundary(1, '')}")
    )
    assert all(word in markdown(page) for word in ("Zero", "One", "Two"))
