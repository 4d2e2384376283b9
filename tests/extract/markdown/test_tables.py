import pytest


def rows(text):
    lines = [[cell.strip() for cell in line[1:-1].split(" | ")] for line in text.split("\n") if line.startswith("|")]
    return [lines[0], *lines[2:]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><td>2", [["A", "B"], ["x", "1"], ["x", "2"]]),
        ("<tr><th>A<th>B<tr><td colspan=9999 rowspan=9999>x", [["A", "B"], ["x", "x"]]),
        ("<tr><th rowspan=2>A<th colspan=2>B<tr><th>c<th>d<tr><td>1<td>2<td>3", [["A", "B c", "B d"], ["1", "2", "3"]]),
        (f"<tr><th>A<th>B<tr><td colspan=2>{'z' * 70}", [["A", "B"], ["z" * 70, ""]]),
        ("<tr><td>1<td>2<tr><td>3<td>4", [["", ""], ["1", "2"], ["3", "4"]]),
        ("<tr><th>Age<td>2<tr><th>Size<td>4", [["", ""], ["Age", "2"], ["Size", "4"]]),
        ("<tr><td><th>B<tr><th>A<td>1", [["", "B"], ["A", "1"]]),
        ("<tr><td><b>A</b><td><b>B</b><tr><td>1<td>2", [["**A**", "**B**"], ["1", "2"]]),
        ("<tfoot><tr><td>sum<thead><tr><td>A<tbody><tr><td>1", [["A"], ["1"], ["sum"]]),
        ("<tr><th>A<tr><td><p>a|b</p><p>c<br></p><ol start=3><li><p>d</ol>", [["A"], ["a\\|b<br>c<br>3. d"]]),
        ("<tr><th>A<tr><td><pre>one\ntwo</pre>", [["A"], ["`one`<br>`two`"]]),
        ("<tr><th>A<tr><td><table><tr><td>a<td>b<tr><td>c<td>d</table>", [["A"], ["a; b<br>c; d"]]),
    ],
)
def test_a_table_is_a_full_grid(written, body, expected):
    assert rows(written(f"<table>{body}</table>")) == expected


def test_a_caption_comes_first(written):
    assert written("<table><caption>Sizes</caption><tr><th>A<tr><td>1</table>") == "Sizes\n\n| A |\n| --- |\n| 1 |"


def test_a_table_may_be_made_of_roles(written):
    row = "<div role=row><span role={0}>a</span><span role={0}>b</span></div>"
    assert rows(written(f"<div role=table>{row.format('columnheader')}{row.format('cell')}</div>")) == [["a", "b"]] * 2


def test_a_layout_is_not_a_table(written):
    assert written("<table><tr><td><h2>A</h2><td>b</table><table><tr><td>c</table>") == "## A\n\nb\n\nc"


def test_a_ragged_table_does_not_grow_without_bound(written):
    text = written(f"<table><tr>{'<td rowspan=0>a' * 300}{'<tr><td>b' * 300}</table>")
    assert (text.count("a"), text.count("b")) == (300, 300)


@pytest.mark.parametrize(
    ("icon", "expected"),
    [
        ("<svg aria-label=Included></svg>", "Included"),
        ("<span aria-hidden=true><i class='fa fa-check'></i></span>", "✓"),
        ("<svg class='lucide lucide-x'></svg>", "✗"),
        ("<svg><use href=#icon-cross /></svg>", "✗"),
        ("<span class=material-icons>done</span>", "✓"),
        ("<i class='fa fa-check'></i><span class=sr-only>Yes</span>", "Yes"),
        ("<svg><path d='M21 7 9 19l-5.5-5.5 1.41-1.41L9 16.17 19.59 5.59z'/></svg>", "✓"),
        ("<input type=checkbox checked>", "☑"),
        ("<span class=material-icons>check_box_outline_blank</span>", "☐"),
        ("<span class=material-icons>check_box</span>", "✓"),
        ("<i class=icon-not-ok></i>", "✗"),
        ("<i class='fa fa-remove'></i>", "✗"),
        ("<svg><path d='M0 0h1'/></svg>", "(icon)"),
        ("Tea <svg aria-label='More about this'></svg>", "Tea"),
        ("<span class='no-wrap gap-x-2 overflow-x-auto'></span>", ""),
    ],
)
def test_an_icon_in_a_cell_keeps_its_meaning(written, icon, expected):
    assert rows(written(f"<table><tr><th>A<th>B<tr><td>x<td>{icon}</table>"))[1] == ["x", expected]
