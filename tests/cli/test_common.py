import json

from tests.support.sketch import Sketch


def test_rows_go_to_a_file_in_the_format_of_its_suffix(run, tmp_path):
    for name, more in (("a.csv", []), ("a.json", []), ("a.txt", []), ("b.txt", ["--format", "csv"])):
        assert run("sql", "SELECT 'é' AS e", "-o", str(tmp_path / name), *more).stdout == ""
    assert (
        (tmp_path / "a.csv").read_text("utf-8") == "\ufeffe\né\n" == "\ufeff" + (tmp_path / "b.txt").read_text("utf-8")
    )
    assert json.loads((tmp_path / "a.json").read_bytes()) == [{"e": "é"}]
    assert (tmp_path / "a.txt").read_text("utf-8") == "e\n-\né\n"


def test_the_file_is_kept_with_dead_links_and_left_alone_after_an_error(run, tmp_path):
    Sketch(tmp_path).crawl({"/": ["/gone"]})
    run("broken", "-o", str(file := tmp_path / "rows.csv"), expect=3)
    assert "no such column" in run("sql", "SELECT nothing_here", "-o", str(file), expect=1).stderr
    assert "/gone,404" in file.read_text("utf-8")
