import pytest

from pipecrawl.ui.changed_words import marked


@pytest.mark.parametrize(
    ("lines", "changed"),
    [
        ([" Same", "-It costs 12 euros.", "+It costs 13 euros."], ["", "12", "13"]),
        (["-very good", "+very very good"], ["", "very "]),
        (["-One", "+Two", "+Three"], ["", "", ""]),
        (["+New", "-Old"], ["", ""]),
    ],
)
def test_only_the_words_that_differ_from_a_counterpart_are_marked(lines, changed):
    found = marked(lines)
    assert [line.changed for line in found] == changed and list(map("".join, found)) == lines
